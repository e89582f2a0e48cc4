-- version: 3
-- key: feature_set, clustering
-- One row for each clustering and feature set: its row of Table I, with dynamic references.
-- clustering: The clustering's name.
-- is_tree_level: Whether it serves as the `tree` level.
-- n_groups: Number of references a channel, over both sides.
with copies as materialized (
    select feature_set, is_current from study_copies
),

uncopied as (
    select feature_set from copies where not is_current
),

others as (
    from stored_clustering_means semi join (from copies where is_current) using (feature_set)
    union all by name
    from clustering_means('uncopied')
)

select feature_set, clustering, false as is_tree_level, n_groups, n_transitions, mse_mean, mse_std
from others
union all
select
    feature_set, clustering, true,
    count(distinct start_key) + count(distinct end_key),
    count(*),
    avg(tree.sse / n_values),
    stddev_samp(tree.sse / n_values)
from level_scores
inner join clustering_keys using (feature_set, transition_id)
where is_tree_level
group by feature_set, clustering
