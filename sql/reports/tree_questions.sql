-- The 20 questions that gain the most likelihood in each tree.
select feature_set, clustering, side, question, count(*) as n_nodes, sum(gain) as gain
from tree_nodes
where question is not null
group by feature_set, clustering, side, question
qualify row_number() over (partition by feature_set, clustering order by sum(gain) desc) <= 20
order by feature_set, clustering, gain desc
