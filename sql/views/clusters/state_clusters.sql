-- version: 1
-- key: clustering, feature_set, prev_phone, phone, next_phone, state, cluster
-- One row for each clustering, triphone and state. Where a clustering asks about stress or word position, a
-- triphone's state has a row for each cluster that its tokens fall in.
-- clustering: The clustering's name.
-- feature_set: The feature set that it was grown on, NULL if it was made elsewhere.
-- state: 0 for the first state, 1 for the middle one, 2 for the last.
-- cluster: The cluster's name: HTK's `~s` macro, Kaldi's pdf, or phone, state and number.
with states as (
    select
        clustering_id,
        phone_id,
        unnest([0, 1, 2]) as state,
        unnest([first_cluster, middle_cluster, last_cluster]) as cluster_number
    from stored_phone_clusters
)

select clustering, feature_set, prev_phone, phone, next_phone, state, cluster, count(*) as n_tokens
from states
inner join stored_phones using (phone_id)
inner join stored_clusters using (clustering_id, cluster_number)
inner join stored_clusterings using (clustering_id)
group by all
