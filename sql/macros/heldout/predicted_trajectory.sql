-- version: 1
-- The predicted path of any triphone, from the middle of its left context to the middle of its right one: for each
-- channel, points to join by straight lines. Times are seconds from the phone's middle. A side that is a pause is
-- left out, unless the warehouse was built with pause transitions.
create or replace macro predicted_trajectory(left_context, centre_phone, right_context) as table
with halves as (
    select *, 'in' as transition, -end_time as boundary_time
    from predicted_transition(null, left_context, centre_phone, right_context)
    union all
    select *, 'out' as transition, -start_time as boundary_time
    from predicted_transition(left_context, centre_phone, right_context, null)
)

select
    feature_set,
    channel,
    transition,
    unnest(case when transition = 'in' then [1, 2, 3, 4] else [5, 6, 7, 8] end) as point,
    boundary_time + unnest([start_time, start_break_time, end_break_time, end_time]) as time,
    unnest([start_level, start_level, end_level, end_level]) as value,
    boundary_time,
    case when transition = 'in' then end_tokens else start_tokens end as n_tokens,
    channel_number
from halves
