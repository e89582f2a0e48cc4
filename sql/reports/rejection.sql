-- The errors left once strings of low confidence are rejected, from `experiment digits`.
-- if_empty: run `coartic experiment digits` first
-- result: digits
select system, measure, threshold, rejected, string_error, word_error
from rejection_curve
order by system desc, measure, rejected
