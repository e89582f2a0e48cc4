-- version: 1
-- One row for each side, group and channel of a level: its reference value, in the speakers' deviations.
create or replace macro level_references(keys, reference := 'dynamic') as table
with sides as (
    select
        feature_set,
        channel_number,
        unnest(['start', 'end']) as side,
        unnest([start_key::varchar, end_key::varchar]) as key,
        unnest([start_reference, end_reference]) as value,
        unnest([start_members, end_members]) as n_transitions
    from level_fits(keys, reference := reference)
)

select feature_set, side, key, channel, any_value(value) as value, any_value(n_transitions) as n_transitions
from sides
inner join stored_channels using (feature_set, channel_number)
group by all
