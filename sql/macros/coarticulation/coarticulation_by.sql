-- version: 1
-- `coarticulation` within each group of your own, with a row for all its phones together, whose `phone` is NULL.
-- `groups` names a table, view or CTE with `phone_id` and `group_key`, of any type. With `by_channel`, each channel
-- has its own rows, with the shift in its unit.
create or replace macro coarticulation_by(groups, by_channel := false) as table
with _points as (from reading_points where is_summarised), -- noqa: ST03

_effects as (from neighbour_effects(groups, '_points', by_channel)), -- noqa: ST03

measured as materialized (from summarise_effects('_effects')),

-- A group that is too small to tell still has its rows.
wanted as (
    select distinct feature_set, group_key, case when by_channel then channel end as channel, direction
    from (select distinct group_key from query_table(groups))
    cross join studied_channels
    cross join unnest(['carry_over', 'anticipation']) as asked (direction)
)

from measured
union all by name
select *, 0 as n_tokens
from (from wanted except select feature_set, group_key, channel, direction from measured where phone is null)
