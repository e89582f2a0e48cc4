-- version: 2
-- key: experiment, system, metric
-- One row for each figure of each experiment's latest run.
-- experiment: The experiment's name.
-- system: The system under test.
-- metric: The figure's name.
-- value: The figure; rates are fractions.
with rates as (
    unpivot error_rates
    on accuracy, word_error, substitutions, deletions, insertions, string_accuracy
    into name metric value "value"
)

select experiment, system, metric, value, rates.is_stale
from rates
inner join experiment_runs using (experiment)
where is_latest and list_contains(metrics, metric)
union all
select 'context' as experiment, system, metric, value, is_stale
from (
    unpivot context_scores
    on accuracy, mean_posterior, mean_rank, recognition_accuracy
    into name metric value "value"
)
