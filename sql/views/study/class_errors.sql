-- version: 1
-- key: feature_set, level, direction, broad_class
-- One row for each feature set, broad class, direction and level: the pooled error with dynamic references
-- (Tables III and IV).
-- direction: `from` for the transitions that leave the class, `to` for those that enter it.
-- broad_class: The class.
select
    feature_set,
    level,
    case when grouping(first_class) = 0 then 'from' else 'to' end as direction,
    coalesce(first_class, second_class) as broad_class,
    sum(n_transitions)::bigint as n_transitions,
    sum(n_values)::bigint as n_values,
    sum(mse * n_values) / sum(n_values) as mse
from class_pair_errors
group by feature_set, level, grouping sets (first_class, second_class)
