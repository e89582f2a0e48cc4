-- Equation 5: the mean over classes of transitions, so that a rare class counts as much as a common one.
select feature_set, classes, level, n_classes, mse_mean, mse_std
from global_mse
order by feature_set, n_classes desc, classes, mse_mean
