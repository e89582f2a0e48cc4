-- Table I: the error at each context size, with dynamic references. Groups of one flatter it, and the held-out
-- error of `coartic build --heldout` does not.
with heldout as (
    select feature_set, level, avg(mse) as heldout_mse
    from heldout_errors
    where train_share = 1
    group by all
)

select feature_set, level, n_transitions, mse_mean, mse_std, alone_share, heldout_mse
from summarise_errors('dynamic_errors')
left join heldout using (feature_set, level)
order by feature_set, mse_mean
