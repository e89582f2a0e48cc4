-- version: 2
-- key: experiment, baseline, system, metric
-- One row for each ordered pair of an experiment's systems and each error rate, on the utterances that both were
-- tested on, with 95% confidence intervals. The units of sampling are speakers, since one speaker's errors go
-- together; with fewer than 5 speakers they are utterances, and the interval holds for those speakers only.
-- experiment: The experiment's name.
-- baseline: The system to compare with.
-- system: The system under test.
-- metric: `word_error` (of phones, words or classified tokens) or `string_error`.
-- n_units: Number of speakers or utterances sampled.
-- baseline_error: The baseline's error rate.
-- error: The system's error rate.
-- difference: The baseline's rate less the system's.
-- difference_margin: Half the width of the interval about the difference.
-- reduction: The share of the baseline's errors that the system removes.
-- reduction_margin: Half the width of the interval about the reduction, by the delta method.
with sampled as (
    select
        experiment, system, n_tokens, n_errors,
        case when count(distinct speaker) over (partition by experiment) >= 5 then speaker else utterance end as unit
    from hypotheses
),

units as materialized (
    select experiment, system, unit, 'word_error' as metric, sum(n_tokens) as size, sum(n_errors) as errors
    from sampled
    group by all
    union all
    select experiment, system, unit, 'string_error' as metric, count(*) as size, count_if(n_errors > 0) as errors
    from sampled
    group by all
),

paired as materialized (
    select experiment, base.system as baseline, own.system, metric, size, base.errors as base_errors, own.errors
    from units as base
    inner join units as own using (experiment, unit, metric, size)
    where base.system != own.system
),

totals as (
    select
        experiment, baseline, system, metric,
        count(*) as n_units,
        sum(size) as total_size,
        sum(base_errors) / total_size as baseline_error,
        sum(errors) / total_size as error,
        baseline_error - error as difference,
        error / nullif(baseline_error, 0) as ratio,
        student_t(n_units - 1) * sqrt(n_units / (n_units - 1)) / total_size as scale
    from paired
    group by experiment, baseline, system, metric
)

select
    experiment, baseline, system, metric, n_units, baseline_error, error, difference,
    scale * sqrt(sum((base_errors - errors - difference * size) ** 2)) as difference_margin,
    1 - ratio as reduction,
    scale * sqrt(sum((errors - ratio * base_errors) ** 2)) / baseline_error as reduction_margin,
    (select is_stale from result_status where result = experiment) as is_stale
from totals
inner join paired using (experiment, baseline, system, metric)
group by experiment, baseline, system, metric, n_units, baseline_error, error, difference, scale, ratio
