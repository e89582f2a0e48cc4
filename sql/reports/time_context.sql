-- How CI and CD nets do as their window grows, from `coartic experiment context`.
-- result: context
select system, n_tokens, accuracy, mean_posterior, mean_rank, recognition_accuracy
from context_scores
order by window_ms nulls first, net desc
