-- Fits a polynomial to each channel of each token of `wanted_streams`, whose frames lie in a range of rows.
insert into stored_trajectories by name
with tokens as (
    select phone_id as token_id, recording_id, audio_channel, start_tick, end_tick
    from stored_phones
    where $tier = 'phones' and kind = 'speech'
    union all
    select word_id as token_id, recording_id, audio_channel, start_tick, end_tick
    from stored_words
    inner join stored_voices using (recording_id, speaker)
    where $tier = 'words'
),

token_frames as (
    select
        feature_set,
        recording_id,
        audio_channel,
        token_id,
        unnest(range(
            ceil((start_tick - first_tick) / step_ticks)::bigint, ceil((end_tick - first_tick) / step_ticks)::bigint
        ))::integer as frame
    from tokens
    semi join wanted_streams using (recording_id, audio_channel)
    cross join stored_feature_sets
    where feature_set = $feature_set
),

fitted as materialized (
    select feature_set, recording_id, token_id, fit_polynomial(list(channels), list(frame), $degree) as fits
    from token_frames
    inner join stored_frames using (feature_set, recording_id, audio_channel, frame)
    where stored_frames.rowid between $first_row and $last_row
    group by feature_set, recording_id, token_id
),

by_channel as (
    select * exclude (fits), generate_subscripts(fits, 1) as channel_number, unnest(fits) as fit
    from fitted
)

select
    feature_set,
    $tier as tier,
    $degree as degree,
    recording_id,
    md5(stamp || frames_stamp) as stamps,
    token_id,
    channel_number,
    unnest(fit)
from by_channel
inner join stored_recordings using (recording_id)
inner join stored_frame_stamps using (feature_set, recording_id)
where fit is not null
