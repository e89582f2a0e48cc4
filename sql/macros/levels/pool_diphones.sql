-- version: 2
-- Pools a relation like `transition_errors` by diphone (equation 4).
create or replace macro pool_diphones(errors) as table
select
    feature_set,
    level,
    reference,
    first_phone,
    second_phone,
    count(*) as n_transitions,
    sum(n_values)::bigint as n_values,
    sum(sse) / sum(n_values) as mse,
    avg(scored.mse) as mse_mean,
    avg(is_alone::integer) as alone_share
from query_table(errors) as scored
left join stored_transitions using (transition_id)
group by all
