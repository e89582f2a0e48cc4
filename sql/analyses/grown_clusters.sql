-- Names each cluster of `grown_nodes` after its phone and state, as in `aa_2_5`.
insert into stored_clusters
select
    $clustering_id,
    cluster_number,
    concat_ws('_', phone, state, row_number() over (partition by phone, state order by cluster_number))
from grown_nodes
where cluster_number is not null
group by phone, state, cluster_number
