-- version: 1
-- key: feature_set, transition_id
-- One row for each feature set and transition: the keys of the `tree` level.
-- start_key: The cluster of the first triphone's last state; below 0 where only the phone is known.
-- end_key: The cluster of the second triphone's first state, likewise.
select feature_set, transition_id, start_key, end_key
from clustering_keys
where is_tree_level
