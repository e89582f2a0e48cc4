-- version: 1
-- One row for each pooled transition, level and kind of reference: its error over frames and channels.
-- is_alone: Whether it is the only member of its group, on either side.
with levels as (
    select 'triphone' as level, 'dynamic' as reference, * from level_errors('triphone_keys', reference := 'dynamic')
    union all select 'triphone', 'static', * from level_errors('triphone_keys', reference := 'static')
    union all select 'tree', 'dynamic', * from level_errors('tree_keys', reference := 'dynamic')
    union all select 'tree', 'static', * from level_errors('tree_keys', reference := 'static')
    union all select 'biphone', 'dynamic', * from level_errors('biphone_keys', reference := 'dynamic')
    union all select 'biphone', 'static', * from level_errors('biphone_keys', reference := 'static')
    union all select 'monophone', 'dynamic', * from level_errors('monophone_keys', reference := 'dynamic')
    union all select 'monophone', 'static', * from level_errors('monophone_keys', reference := 'static')
    union all select 'broad_class', 'dynamic', * from level_errors('broad_class_keys', reference := 'dynamic')
    union all select 'broad_class', 'static', * from level_errors('broad_class_keys', reference := 'static')
    union all
    select 'none', 'own', feature_set, transition_id, sum(sse), sum(n_frames)::bigint, sum(sse) / sum(n_frames), true
    from normalised_fits
    group by feature_set, transition_id
)

select feature_set, level, reference, transition_id, sse, n_values, mse, is_alone
from levels
