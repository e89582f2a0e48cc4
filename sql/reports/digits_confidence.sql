-- Table 5: the trajectory rank as a confidence measure in A* search. With no lambda, it was tuned.
-- if_empty: run `coartic experiment digits` first
-- result: digits
select
    models, search, weight as "lambda", string_accuracy, word_error, deletions, insertions, substitutions,
    reduction, reduction_margin
from rescoring_accuracy
where search in ('one_pass', 'confidence')
order by models desc, search desc, weight
