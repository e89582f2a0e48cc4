-- The held-out error of seen, rare and unseen triphones, with 95% intervals.
-- if_channels: the build stores these errors added up over the default channels
-- if_empty: this warehouse has no held-out study; add it with `coartic build CORPUS --heldout`
select feature_set, contexts, level, n_transitions, mse_mean, mse_low, mse_high, predicted_gain, predicted_gain_margin
from heldout_mse_by_level
where contexts != 'all' and train_share = 1
order by feature_set, list_position(['seen', 'rare', 'unseen'], contexts), mse_mean, level
