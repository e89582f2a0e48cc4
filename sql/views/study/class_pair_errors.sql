-- version: 2
-- key: feature_set, level, first_class, second_class
-- One row for each feature set, pair of broad classes and level: the pooled error with dynamic references.
-- first_class: The class that the transitions leave.
-- second_class: The class that they enter.
select
    feature_set,
    level,
    firsts.broad_class as first_class,
    seconds.broad_class as second_class,
    sum(n_transitions)::bigint as n_transitions,
    sum(n_values)::bigint as n_values,
    sum(mse * n_values) / sum(n_values) as mse,
    sum(alone_share * n_transitions) / sum(n_transitions) as alone_share
from dynamic_diphone_errors
left join context_classes as firsts on first_phone = firsts.phone
left join context_classes as seconds on second_phone = seconds.phone
group by all
