-- version: 3
-- key: feature_set, level, first_phone, second_phone
-- One row for each feature set, diphone and level: the rows of `diphone_errors` whose references are not static.
select feature_set, level, first_phone, second_phone, n_transitions, n_values, mse, mse_mean, alone_share
from diphone_means('level_scores', 'dynamic')
