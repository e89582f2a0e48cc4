-- version: 1
-- The predicted references and typical timing of any transition, seen or not, for each channel. Times are seconds
-- from the boundary, and levels are normalised. The outer contexts may be NULL, for the average one.
create or replace macro predicted_transition(before_context, phone_one, phone_two, after_context) as table
with sides as (
    select
        feature_set,
        channel,
        channel_number,
        starts.value as start_level,
        ends.value as end_level,
        -starts.duration / 2 as start_time,
        ends.duration / 2 as end_time,
        greatest(starts.break_place, -1) as start_place,
        least(ends.break_place, 1) as end_place,
        starts.triphone_tokens as start_tokens,
        ends.triphone_tokens as end_tokens
    from predicted_side('start', phone_one, phone_two, before_context) as starts
    inner join predicted_side('end', phone_two, phone_one, after_context) as ends
        using (feature_set, channel, channel_number)
)

select
    feature_set,
    channel,
    start_level,
    end_level,
    start_time,
    start_place * case when start_place < 0 then -start_time else end_time end as start_break_time,
    greatest(start_break_time, end_place * case when end_place < 0 then -start_time else end_time end)
        as end_break_time,
    end_time,
    start_tokens,
    end_tokens,
    channel_number
from sides
