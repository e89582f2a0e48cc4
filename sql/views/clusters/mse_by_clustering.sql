-- version: 2
-- key: feature_set, clustering
-- One row for each clustering and feature set: its row of Table I, with dynamic references.
-- clustering: The clustering's name.
-- is_tree_level: Whether it serves as the `tree` level.
-- n_groups: Number of references a channel, over both sides.
with named_keys as ( -- noqa: ST03
    select
        feature_set,
        transition_id,
        { 'clustering': clustering, 'is_tree_level': is_tree_level, 'number': start_key } as start_key,
        (clustering, end_key) as end_key
    from clustering_keys
),

errors as (
    select feature_set, transition_id, start_key, end_key, sum(sse) / sum(n_frames) as mse
    from level_fits('named_keys')
    semi join studied_channels using (feature_set, channel_number)
    group by all
)

select
    feature_set,
    start_key.clustering,
    start_key.is_tree_level,
    count(distinct start_key) + count(distinct end_key) as n_groups,
    count(*) as n_transitions,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std
from errors
group by all
