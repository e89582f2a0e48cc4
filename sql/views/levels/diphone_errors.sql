-- version: 2
-- key: feature_set, level, reference, first_phone, second_phone
-- One row for each feature set, diphone, level and kind of reference: the error pooled over its transitions
-- (equation 4).
with static_scores as (
    select * from score_levels('studied_sets', reference := 'static')
)

select feature_set, level, reference, first_phone, second_phone, n_transitions, n_values, mse, mse_mean
from (from diphone_means('level_scores', 'dynamic') union all from diphone_means('static_scores', 'static'))
