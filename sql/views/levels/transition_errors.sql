-- version: 1
-- key: feature_set, level, reference, transition_id
-- One row for each feature set, pooled transition, level and kind of reference: its error over frames and channels.
-- is_alone: Whether it is the only member of its group, on either side.
with levels as (
    select level, reference, feature_set, transition_id, sse, n_values, mse, is_alone from dynamic_errors
    union all select 'triphone', 'static', * from level_errors('triphone_keys', reference := 'static')
    union all select 'tree', 'static', * from level_errors('tree_keys', reference := 'static')
    union all select 'biphone', 'static', * from level_errors('biphone_keys', reference := 'static')
    union all select 'monophone', 'static', * from level_errors('monophone_keys', reference := 'static')
    union all select 'broad_class', 'static', * from level_errors('broad_class_keys', reference := 'static')
)

select feature_set, level, reference, transition_id, sse, n_values, mse, is_alone
from levels
