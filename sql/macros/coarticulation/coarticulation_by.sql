-- version: 1
-- `coarticulation` within each group of your own, with a row for all its phones together, whose `phone` is NULL.
-- `groups` names a table, view or CTE with `phone_id` and `group_key`, of any type. With `by_channel`, each channel
-- has its own rows, with the shift in its unit.
create or replace macro coarticulation_by(groups, by_channel := false) as table
with _points as (from reading_points where is_summarised), -- noqa: ST03

_effects as (from neighbour_effects(groups, '_points', by_channel)) -- noqa: ST03

from summarise_effects('_effects')
