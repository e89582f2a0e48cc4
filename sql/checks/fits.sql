-- One row for each recording: whether its fits repeat, refer to what is not there, or hold impossible values.
-- A channel is a bit in a word of 64, so a repeat shows as more rows than bits, without a group for each fit.
with keyed as (
    select
        any_value(recording_id) as recording_id,
        feature_set,
        transition_id,
        min(channel_number) as first_channel,
        max(channel_number) as last_channel,
        max(first_frame + n_frames) as frames_needed,
        count(*) / bit_count(bit_or(1::ubigint << (channel_number & 63)::ubigint)) as copies,
        bool_and(start_break >= 0 and start_break < end_break and end_break < n_frames) as is_in_range,
        bool_and(
            sse >= 0 and isfinite(
                sse::double + start_level + end_level + start_residual + end_residual
                + first_phone_mean + second_phone_mean
            )
        ) as is_finite
    from stored_fits
    group by feature_set, transition_id, channel_number >> 6
),

widths as (
    select feature_set, count(*) as width from stored_channels group by feature_set
),

streams as (
    select feature_set, recording_id, audio_channel, count(*) as frames_stored
    from stored_frames
    group by feature_set, recording_id, audio_channel
)

select
    keyed.recording_id,
    max(copies) as copies,
    count(*) filter (speaker is null) as without_transition,
    count(*) filter (first_channel < 1 or last_channel > coalesce(width, 0)) as without_channel,
    count(*) filter (speaker is not null and frames_needed > coalesce(frames_stored, 0)) as without_frames,
    count(*) filter (not is_in_range) as breaks_out_of_range,
    count(*) filter (not is_finite) as not_finite
from keyed
left join stored_transitions as transitions using (transition_id)
left join widths using (feature_set)
left join streams
    on keyed.feature_set = streams.feature_set and keyed.recording_id = streams.recording_id
    and transitions.audio_channel = streams.audio_channel
group by keyed.recording_id
