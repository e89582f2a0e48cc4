-- version: 1
-- `coarticulation_profiles` within each group of your own. `groups` names a table, view or CTE with `phone_id` and
-- `group_key`, of any type. With `by_channel`, each channel has its own rows, with the shift in its unit.
create or replace macro coarticulation_profiles_by(groups, by_channel := false) as table
with _points as (from reading_points where delay = 0) -- noqa: ST03

from neighbour_effects(groups, '_points', by_channel)
