-- version: 1
-- key: feature_set, phone_id, frame
-- One row for each labelled interval, pauses too, and each frame inside it, with its raw values as a list.
-- channels: A value for each channel, NULL where undefined.
with spanned as (
    select
        feature_set, recording_id, audio_channel, speaker, phone, phone_id, first_tick, step_ticks,
        unnest(range(
            ceil((start_tick - first_tick) / step_ticks)::bigint, ceil((end_tick - first_tick) / step_ticks)::bigint
        ))::integer as frame
    from stored_phones
    cross join stored_feature_sets
)

select
    feature_set,
    recording,
    speaker,
    phone,
    frame,
    seconds(first_tick + frame * step_ticks) as time,
    channels,
    phone_id
from spanned
inner join stored_frames using (feature_set, recording_id, audio_channel, frame)
inner join stored_recordings using (recording_id)
