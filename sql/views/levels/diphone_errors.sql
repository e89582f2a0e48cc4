-- version: 1
-- One row for each diphone, level and kind of reference: the error pooled over its transitions (equation 4).
select
    feature_set,
    level,
    reference,
    first_phone,
    second_phone,
    count(*) as n_transitions,
    sum(n_values)::bigint as n_values,
    sum(sse) / sum(n_values) as mse,
    avg(transition_errors.mse) as mse_mean
from transition_errors
left join stored_transitions using (transition_id)
group by all
