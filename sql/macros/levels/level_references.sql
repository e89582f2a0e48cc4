-- version: 2
-- One row for each side, group and channel of a level: its reference value, in the speakers' deviations.
create or replace macro level_references(keys, reference := 'dynamic') as table
with grouped as materialized (
    select * from level_groups(keys)
),

names as (
    select distinct 'start' as side, start_group as side_group, start_key::varchar as key from grouped
    union all
    select distinct 'end', end_group, end_key::varchar from grouped
)

select feature_set, side, key, channel, value, n_members as n_transitions
from side_references('grouped', reference)
left join names using (side, side_group)
left join stored_channels using (feature_set, channel_number)
