-- version: 2
-- key: feature_set, level, transition_id
-- One row for each feature set, pooled transition and level: its error over frames and studied channels, with dynamic
-- references, or for `none` its own. The study stands on this view, which plans in half the time of
-- `transition_errors`.
-- is_alone: Whether it is the only member of its group, on either side.
with levels as (
    select 'triphone' as level, 'dynamic' as reference, * from level_errors('triphone_keys', reference := 'dynamic')
    union all select 'whole_triphone', 'dynamic', * from whole_triphone_errors()
    union all select 'tree', 'dynamic', * from level_errors('tree_keys', reference := 'dynamic')
    union all select 'biphone', 'dynamic', * from level_errors('biphone_keys', reference := 'dynamic')
    union all select 'monophone', 'dynamic', * from level_errors('monophone_keys', reference := 'dynamic')
    union all select 'broad_class', 'dynamic', * from level_errors('broad_class_keys', reference := 'dynamic')
    union all
    select 'none', 'own', feature_set, transition_id, sum(sse), sum(n_frames)::bigint, sum(sse) / sum(n_frames), true
    from normalised_fits
    semi join studied_channels using (feature_set, channel_number)
    anti join unshared_transitions using (transition_id)
    group by feature_set, transition_id
)

select feature_set, level, reference, transition_id, sse, n_values, mse, is_alone
from levels
