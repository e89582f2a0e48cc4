-- version: 2
-- key: system, fold, term
-- One row for each weight that a fold of the latest `experiment digits` tuned on its training speakers.
-- system: The models and the search.
-- fold: The fold that was held out.
-- term: What is weighed: `word` is the insertion penalty, `trajectory` has the paper's α and `rank` its λ.
-- weight: The weight, where the HMM's log likelihood has 1.
select system, fold, term, weight, is_stale
from stored_tuned_weights
inner join experiment_runs using (run)
where is_latest
