-- version: 2
-- key: clustering, feature_set, transition_id
-- One row for each clustering, feature set and transition: its groups at that clustering's level. A pause, or a
-- triphone that the clustering lacks, is grouped by its phone alone.
-- clustering: The clustering's name.
-- is_tree_level: Whether the clustering serves as the `tree` level.
-- start_key: The number of the cluster of the first triphone's last state; below 0 for a phone alone.
-- end_key: The same for the second triphone's first state.
with served as (
    select clustering, is_tree_level, sets.feature_set, clustering_id
    from stored_feature_sets as sets
    inner join stored_clusterings as stored on clustering != 'default' or stored.feature_set = sets.feature_set
    -- A tree whose feature set has been dropped has no clusters until that set returns.
    where stored.feature_set is null
        or stored.feature_set in (select built.feature_set from stored_feature_sets as built)
),

phone_keys as (
    select phone, -row_number() over (order by phone)::integer as phone_key
    from context_classes
)

select
    clustering,
    is_tree_level,
    feature_set,
    transition_id,
    coalesce(firsts.last_cluster, first_keys.phone_key) as start_key,
    coalesce(seconds.first_cluster, second_keys.phone_key) as end_key
from stored_transitions
cross join served
left join phone_keys as first_keys on first_phone = first_keys.phone
left join phone_keys as second_keys on second_phone = second_keys.phone
left join stored_phone_clusters as firsts
    on first_phone_id = firsts.phone_id and served.clustering_id = firsts.clustering_id
left join stored_phone_clusters as seconds
    on second_phone_id = seconds.phone_id and served.clustering_id = seconds.clustering_id
