-- The held-out error by share of training data, with 95% intervals.
-- if_channels: the build stores these errors added up over the default channels
-- if_empty: this warehouse has no held-out study; add it with `coartic build CORPUS --heldout`
select
    feature_set, train_share, level, n_transitions, mse_mean, mse_low, mse_high,
    predicted_gain, predicted_gain_margin
from heldout_mse_by_level
where contexts = 'all'
order by feature_set, train_share desc, mse_mean
