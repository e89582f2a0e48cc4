-- version: 1
-- key: feature_set, level, reference
-- One row for each feature set, level and kind of reference: the mean and deviation of the transitions' errors
-- (Table I).
select feature_set, level, reference, n_transitions, mse_mean, mse_std, alone_share
from summarise_errors('transition_errors')
