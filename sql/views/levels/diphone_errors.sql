-- version: 1
-- key: feature_set, level, reference, first_phone, second_phone
-- One row for each feature set, diphone, level and kind of reference: the error pooled over its transitions
-- (equation 4).
select feature_set, level, reference, first_phone, second_phone, n_transitions, n_values, mse, mse_mean
from pool_diphones('transition_errors')
