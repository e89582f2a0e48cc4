-- One row for each recording: whether its fits repeat, lack a transition, or hold impossible values.
-- A channel is a bit in a word of 64, so a repeat shows as more rows than bits, without a group for each fit.
with keyed as (
    select
        any_value(recording_id) as recording_id,
        transition_id,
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
)

select
    keyed.recording_id,
    max(copies) as copies,
    count(*) filter (speaker is null) as without_transition,
    count(*) filter (not is_in_range) as breaks_out_of_range,
    count(*) filter (not is_finite) as not_finite
from keyed
left join stored_transitions using (transition_id)
group by keyed.recording_id
