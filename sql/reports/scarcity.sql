-- Phone accuracy by minutes of training speech, and the tree's errors saved, from `coartic experiment scarcity`.
-- if_empty: run `coartic experiment scarcity` first
-- result: scarcity
select system, n_tokens, accuracy, reduction, reduction_margin, lead_on_double, lead_on_double_margin
from scarcity_accuracy
order by minutes, list_position(['monophone', 'biphone', 'tree', 'smoothed', 'predicted'], kind)
