-- The error of each clustering, with dynamic references; `coartic clusters` adds more.
select feature_set, clustering, is_tree_level, n_groups, n_transitions, mse_mean, mse_std
from mse_by_clustering
order by feature_set, mse_mean
