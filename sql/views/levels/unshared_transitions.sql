-- version: 1
-- key: transition_id
-- One row for each transition that is too short to fit in one of the studied feature sets, where their frames have
-- different times. The levels and `coarticulation` leave it out of all of them, so that the sets compare.
with grids as (
    select first_tick, step_ticks
    from stored_feature_sets
    semi join studied_channels using (feature_set)
    group by first_tick, step_ticks
    qualify count(*) over () > 1
)

select distinct transition_id
from stored_transitions
inner join grids
    on ceil(((boundary_tick + second_end_tick) / 2 - first_tick) / step_ticks)
    - ceil(((first_start_tick + boundary_tick) / 2 - first_tick) / step_ticks)
    < 2 * (select arg_max((settings ->> 'min_stable')::integer, build) from stored_builds)
