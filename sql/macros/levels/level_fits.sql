-- version: 2
-- One row for each pooled transition and channel of a level: its `dynamic` or `static` references, and their error.
create or replace macro level_fits(keys, reference := 'dynamic') as table
with grouped as (
    select * from level_groups(keys)
),

-- Both sides in one pass, and the fits read a second time below, so that they are never held in memory.
sides as materialized (
    select * from side_references('grouped', reference)
),

starts as (
    select feature_set, channel_number, side_group as start_group, value as start_reference, n_members as start_members
    from sides
    where side = 'start'
),

ends as (
    select feature_set, channel_number, side_group as end_group, value as end_reference, n_members as end_members
    from sides
    where side = 'end'
)

-- As inner joins, the planner may pair every start with every end first.
select
    feature_set, transition_id, channel_number, n_frames,
    start_key, start_reference, start_members,
    end_key, end_reference, end_members,
    squared_error(
        start_reference - start_level, end_reference - end_level,
        n_frames, start_frames, end_frames, sse, start_residual, end_residual
    ) as sse
from normalise_fits('grouped')
left join starts using (feature_set, channel_number, start_group)
left join ends using (feature_set, channel_number, end_group)
