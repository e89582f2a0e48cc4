-- version: 1
-- One row for each group of sides that share all their keys, and each channel: its reference at every built-in level.
-- `members` is like `level_members`. The fits are added up once, and those few sums are pooled for each level.
-- `shared_levels` has the `level_bit` of each level whose reference rests on more than one token.
create or replace macro level_reference_rows(members, reference) as table
with groups as (
    select distinct start_group as side_group, start_keys as keys from query_table(members)
    union all
    select distinct end_group, end_keys from query_table(members)
),

weighed as not materialized (
    select * from weigh_fits(members, reference)
),

group_sums as (
    select
        start_group as side_group, channel_number,
        count(*) as n_members, sum(start_value * start_weight) as total, sum(start_weight) as weight
    from weighed
    group by all
    union all
    select end_group, channel_number, count(*), sum(end_value * end_weight), sum(end_weight)
    from weighed
    group by all
),

sums as materialized (
    select * from group_sums left join groups using (side_group)
)

select
    side_group,
    channel_number,
    triphones.reference as triphone,
    wholes.reference as whole_triphone,
    trees.reference as tree,
    biphones.reference as biphone,
    monophones.reference as monophone,
    classes.reference as broad_class,
    triphones.shared | coalesce(wholes.shared, 0) | trees.shared | biphones.shared | monophones.shared
    | classes.shared as shared_levels
from sums
left join pool_sums('sums', 'triphone') as triphones
    on keys.triphone = triphones.key and channel_number = triphones.channel
left join pool_sums('sums', 'whole_triphone', sides := 2) as wholes
    on keys.whole_triphone = wholes.key and channel_number = wholes.channel
left join pool_sums('sums', 'tree') as trees
    on keys.tree = trees.key and channel_number = trees.channel
left join pool_sums('sums', 'biphone') as biphones
    on keys.biphone = biphones.key and channel_number = biphones.channel
left join pool_sums('sums', 'monophone') as monophones
    on keys.monophone = monophones.key and channel_number = monophones.channel
left join pool_sums('sums', 'broad_class') as classes
    on keys.broad_class = classes.key and channel_number = classes.channel
