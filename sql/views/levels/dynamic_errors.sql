-- version: 3
-- key: feature_set, level, transition_id
-- One row for each feature set, pooled transition and level: its error over frames and studied channels, with dynamic
-- references, or for `none` its own.
-- is_alone: Whether it is the only member of its group, on either side.
select feature_set, level, reference, transition_id, sse, n_values, mse, is_alone
from transition_rows('level_scores', 'dynamic')
