-- version: 2
-- key: feature_set, level, reference, channel
-- One row for each feature set, channel, level and kind of reference: the error pooled over transitions.
with levels as (
    select 'triphone' as level, 'dynamic' as reference, feature_set, channel_number, n_frames, sse
    from level_fits('triphone_keys', reference := 'dynamic')
    union all select 'triphone', 'static', feature_set, channel_number, n_frames, sse
    from level_fits('triphone_keys', reference := 'static')
    union all select 'tree', 'dynamic', feature_set, channel_number, n_frames, sse
    from level_fits('tree_keys', reference := 'dynamic')
    union all select 'tree', 'static', feature_set, channel_number, n_frames, sse
    from level_fits('tree_keys', reference := 'static')
    union all select 'biphone', 'dynamic', feature_set, channel_number, n_frames, sse
    from level_fits('biphone_keys', reference := 'dynamic')
    union all select 'biphone', 'static', feature_set, channel_number, n_frames, sse
    from level_fits('biphone_keys', reference := 'static')
    union all select 'monophone', 'dynamic', feature_set, channel_number, n_frames, sse
    from level_fits('monophone_keys', reference := 'dynamic')
    union all select 'monophone', 'static', feature_set, channel_number, n_frames, sse
    from level_fits('monophone_keys', reference := 'static')
    union all select 'broad_class', 'dynamic', feature_set, channel_number, n_frames, sse
    from level_fits('broad_class_keys', reference := 'dynamic')
    union all select 'broad_class', 'static', feature_set, channel_number, n_frames, sse
    from level_fits('broad_class_keys', reference := 'static')
    union all select 'none', 'own', feature_set, channel_number, n_frames, sse
    from normalised_fits
    semi join studied_channels using (feature_set)
    anti join unshared_transitions using (transition_id)
),

pooled as (
    select feature_set, level, reference, channel_number, count(*) as n_transitions, sum(sse) / sum(n_frames) as mse
    from levels
    group by all
)

select feature_set, level, reference, channel, n_transitions, mse
from pooled
inner join stored_channels using (feature_set, channel_number)
