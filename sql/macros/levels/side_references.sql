-- version: 1
-- One row for each side, group and channel of a relation like `level_groups`: its reference.
create or replace macro side_references(groups, reference) as table
select
    feature_set,
    channel_number,
    case when end_group is null then 'start' else 'end' end as side,
    coalesce(start_group, end_group) as side_group,
    case
        when end_group is null then sum(start_value * start_weight) / sum(start_weight)
        else sum(end_value * end_weight) / sum(end_weight)
    end as value,
    count(*) as n_members
from weigh_fits(groups, reference)
group by grouping sets ((feature_set, channel_number, start_group), (feature_set, channel_number, end_group))
