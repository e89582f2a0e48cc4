-- Stores `grown_nodes`. A root has no answer, and a leaf no side or gain.
insert into stored_tree_nodes
select
    $clustering_id,
    node,
    phone,
    state,
    parent,
    if(parent is null, null, is_yes),
    depth,
    if(question_number is null, null, if(asks_left, 'left', 'right')),
    question_number,
    if(question_number is null, null, gain),
    occupancy,
    cluster_number
from grown_nodes
