-- Table 3: the trajectory score added linearly in A* search. With no alpha, it was tuned.
-- if_empty: run `coartic experiment digits` first
-- result: digits
select models, search, weight as alpha, string_accuracy, word_error, reduction, reduction_margin
from rescoring_accuracy
where search in ('one_pass', 'linear')
order by models desc, search desc, weight
