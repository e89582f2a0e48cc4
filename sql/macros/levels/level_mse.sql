-- version: 1
-- One row for each feature set: a level's row of `mse_by_level`.
create or replace macro level_mse(keys, reference := 'dynamic') as table
select
    feature_set,
    count(*) as n_transitions,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std,
    avg(is_alone::integer) as alone_share
from level_errors(keys, reference := reference)
group by feature_set
