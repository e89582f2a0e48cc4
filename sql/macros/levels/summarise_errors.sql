-- version: 1
-- The rows of `mse_by_level` for any part of `transition_errors`.
create or replace macro summarise_errors(errors) as table
select
    feature_set,
    level,
    reference,
    count(*) as n_transitions,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std,
    avg(is_alone::integer) as alone_share
from query_table(errors)
group by all
