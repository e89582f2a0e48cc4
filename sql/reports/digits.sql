-- Connected words with tuned weights, and the string errors saved with 95% margins, from `experiment digits`.
-- if_empty: run `coartic experiment digits` first
-- result: digits
select system, string_accuracy, word_error, deletions, insertions, substitutions, reduction, reduction_margin
from rescoring_accuracy
where weight is null
order by models desc, list_position(['one_pass', 'linear', 'confidence', 'ranks', 'duration', 'posterior'], search)
