-- version: 1
-- key: clustering, feature_set, node
-- One row for each node of each tree that was grown here, by the build or by the aligner.
-- clustering: The clustering's name.
-- feature_set: The feature set that it was grown on, NULL for the aligner's.
-- state: The state that the tree ties, from 0.
-- node: The node's number within the clustering.
-- parent: The node above, NULL for a root.
-- answer: The answer to the parent's question that leads here.
-- depth: Questions between the root and the node.
-- side: The context that it asks about, `left` or `right`; NULL for a leaf.
-- question: The class, feature or phone that it asks for.
-- phones: The phones that answer yes.
-- gain: The log likelihood that the question gains, counted in frames of 10 ms.
-- occupancy: Frames of 10 ms that reach the node.
-- cluster: A leaf's cluster, which merged leaves share.
select
    clustering, feature_set, phone, state, node, parent, answer, depth, side, question, phones, gain, occupancy, cluster
from stored_tree_nodes
inner join stored_clusterings using (clustering_id)
left join stored_tree_questions using (clustering_id, question_number)
left join stored_clusters using (clustering_id, cluster_number)
