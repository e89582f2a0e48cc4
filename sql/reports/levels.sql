-- Table I: the error at each context size, with dynamic references.
select feature_set, level, n_transitions, mse_mean, mse_std, alone_share
from mse_by_level
where reference != 'static'
order by feature_set, mse_mean
