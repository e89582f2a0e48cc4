-- version: 3
-- key: feature_set, level, direction, broad_class
-- One row for each feature set, broad class, direction and level: the pooled error with dynamic references
-- (Tables III and IV).
-- direction: `from` for the transitions that leave the class, `to` for those that enter it.
-- broad_class: The class.
-- heldout_mse: The mean of the transitions' held-out errors, where `coartic build --heldout` has stored them.
with own as (
    select
        feature_set,
        level,
        case when grouping(first_class) = 0 then 'from' else 'to' end as direction,
        coalesce(first_class, second_class) as broad_class,
        sum(n_transitions)::bigint as n_transitions,
        sum(n_values)::bigint as n_values,
        sum(mse * n_values) / sum(n_values) as mse,
        sum(alone_share * n_transitions) / sum(n_transitions) as alone_share
    from class_pair_errors
    group by feature_set, level, grouping sets (first_class, second_class)
),

heldout_diphones as (
    select feature_set, first_phone, second_phone, count(*) as n_tested, sum(columns(heldout_levels())) as "\0"
    from studied_heldout_rows('studied_sets')
    left join stored_transitions using (transition_id)
    where train_share = 1
    group by feature_set, first_phone, second_phone
),

heldout as (
    select
        feature_set,
        level,
        case when grouping(firsts.broad_class) = 0 then 'from' else 'to' end as direction,
        coalesce(firsts.broad_class, seconds.broad_class) as broad_class,
        sum(total) / sum(n_tested) as heldout_mse
    from (unpivot heldout_diphones on columns(heldout_levels()) into name level value total)
    left join context_classes as firsts on first_phone = firsts.phone
    left join context_classes as seconds on second_phone = seconds.phone
    group by feature_set, level, grouping sets (firsts.broad_class, seconds.broad_class)
)

select feature_set, level, direction, broad_class, n_transitions, n_values, mse, alone_share, heldout_mse
from own
left join heldout using (feature_set, level, direction, broad_class)
