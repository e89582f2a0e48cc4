-- version: 2
-- key: feature_set, level, reference, transition_id
-- One row for each feature set, pooled transition, level and kind of reference: its error over frames and channels.
-- is_alone: Whether it is the only member of its group, on either side.
with static_scores as (
    select * from score_levels('studied_sets', reference := 'static')
)

select feature_set, level, reference, transition_id, sse, n_values, mse, is_alone
from (from transition_rows('level_scores', 'dynamic') union all from transition_rows('static_scores', 'static'))
