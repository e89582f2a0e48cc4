-- version: 1
-- One row for each feature set: any level's held-out error, with its 95% interval.
create or replace macro heldout_level_mse(keys) as table
with stretches as (
    select feature_set, stretch_number, count(*)::double as size, sum(mse) as total
    from heldout_level_errors(keys)
    group by all
)

select
    feature_set,
    sum(size)::bigint as n_transitions,
    sum(total) / sum(size) as mse_mean,
    mse_mean - ratio_margin(total, size) as mse_low,
    mse_mean + ratio_margin(total, size) as mse_high
from stretches
group by feature_set
