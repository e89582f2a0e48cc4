-- version: 1
-- One row for each level and kind of reference: the mean and deviation of the transitions' errors (Table I).
select
    feature_set,
    level,
    reference,
    count(*) as n_transitions,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std,
    avg(is_alone::integer) as alone_share
from transition_errors
group by all
