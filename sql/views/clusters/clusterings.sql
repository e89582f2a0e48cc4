-- version: 1
-- key: clustering, feature_set
-- One row for each clustering of triphone states; `default` has one for each feature set.
-- clustering: The clustering's name.
-- feature_set: The feature set that it was grown on, NULL if it was made elsewhere.
-- kind: `grown`, `hmm` (the aligner's), `htk`, `kaldi` or `csv`.
-- is_tree_level: Whether it serves as the `tree` level.
-- n_clusters: Number of clusters; of an imported clustering, those that this corpus uses.
-- coverage: The share of speech phones that it has clusters for.
-- recipe: The thresholds and questions of a grown tree, as JSON.
with sizes as (
    select clustering_id, count(*) as n_clusters
    from stored_clusters
    group by all
),

covered as (
    select clustering_id, count(*) / (select count(*) from stored_phones where kind = 'speech') as coverage
    from stored_phone_clusters
    group by all
)

select
    clustering,
    feature_set,
    kind,
    is_tree_level,
    coalesce(n_clusters, 0) as n_clusters,
    coalesce(coverage, 0) as coverage,
    case when kind = 'grown' then definition end as recipe
from stored_clusterings
left join sizes using (clustering_id)
left join covered using (clustering_id)
