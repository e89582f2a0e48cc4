-- Stores `grown_nodes`, and names each cluster after its phone and state, as in `aa_2_5`.
insert into stored_tree_nodes
select
    $key, node, phone, state, parent, if(parent is null, null, is_yes), depth,
    if(question_number is null, null, if(asks_left, 'left', 'right')), question_number,
    if(question_number is null, null, gain), occupancy, cluster_number
from grown_nodes;

insert into stored_clusters
select
    $key,
    cluster_number,
    concat_ws('_', phone, state, row_number() over (partition by phone, state order by cluster_number))
from grown_nodes
where cluster_number is not null
group by phone, state, cluster_number
