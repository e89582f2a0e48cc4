-- version: 2
-- key: feature_set, level, reference
-- One row for each feature set, level and kind of reference: the mean and deviation of the transitions' errors
-- (Table I).
with static_scores as (
    select * from score_levels('studied_sets', reference := 'static')
)

select feature_set, level, reference, n_transitions, mse_mean, mse_std, alone_share
from (from level_means('level_scores', 'dynamic') union all from level_means('static_scores', 'static'))
