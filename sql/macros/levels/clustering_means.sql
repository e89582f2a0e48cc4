-- version: 1
-- The rows of `mse_by_clustering` for the feature sets in `sets`, but for the `tree` level's.
create or replace macro clustering_means(sets) as table
with named_keys as ( -- noqa: ST03
    select
        feature_set,
        transition_id,
        { 'clustering': clustering, 'number': start_key } as start_key,
        (clustering, end_key) as end_key
    from clustering_keys
    semi join query_table(sets) using (feature_set)
    where not is_tree_level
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
    count(distinct start_key) + count(distinct end_key) as n_groups,
    count(*) as n_transitions,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std
from errors
group by all
