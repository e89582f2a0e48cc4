-- version: 1
-- The keys of a clustering, or with NULL of the one that is the `tree` level: the cluster of the first phone's last
-- state and of the second's first. A pause, or a triphone that the clustering lacks, is keyed by its phone alone.
create or replace macro cluster_keys(clustering_name) as table
with served as (
    select sets.feature_set, clustering_id
    from stored_feature_sets as sets
    inner join stored_clusterings as stored on clustering != 'default' or stored.feature_set = sets.feature_set
    where coalesce(clustering = clustering_name, is_tree_level)
),

phone_keys as (
    select phone, -row_number() over (order by phone)::integer as phone_key
    from context_classes
)

select
    feature_set,
    transition_id,
    coalesce(firsts.last_cluster, first_keys.phone_key) as start_key,
    coalesce(seconds.first_cluster, second_keys.phone_key) as end_key
from stored_transitions
cross join served
inner join phone_keys as first_keys on first_phone = first_keys.phone
inner join phone_keys as second_keys on second_phone = second_keys.phone
left join stored_phone_clusters as firsts
    on first_phone_id = firsts.phone_id and served.clustering_id = firsts.clustering_id
left join stored_phone_clusters as seconds
    on second_phone_id = seconds.phone_id and served.clustering_id = seconds.clustering_id
