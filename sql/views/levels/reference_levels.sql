-- version: 1
-- key: feature_set, level, reference, side, key, channel
-- One row for each level, kind of reference, side, group and channel: the value that the group shares.
-- side: `start` or `end`.
-- key: The group, as text.
-- value: The reference, in deviations from the speaker's mean.
with levels as (
    select 'triphone' as level, 'dynamic' as reference, * from level_references('triphone_keys', reference := 'dynamic')
    union all select 'triphone', 'static', * from level_references('triphone_keys', reference := 'static')
    union all select 'tree', 'dynamic', * from level_references('tree_keys', reference := 'dynamic')
    union all select 'tree', 'static', * from level_references('tree_keys', reference := 'static')
    union all select 'biphone', 'dynamic', * from level_references('biphone_keys', reference := 'dynamic')
    union all select 'biphone', 'static', * from level_references('biphone_keys', reference := 'static')
    union all select 'monophone', 'dynamic', * from level_references('monophone_keys', reference := 'dynamic')
    union all select 'monophone', 'static', * from level_references('monophone_keys', reference := 'static')
    union all select 'broad_class', 'dynamic', * from level_references('broad_class_keys', reference := 'dynamic')
    union all select 'broad_class', 'static', * from level_references('broad_class_keys', reference := 'static')
)

select feature_set, level, reference, side, key, channel, value, n_transitions
from levels
