-- version: 1
-- key: feature_set, min_transitions, level
-- One row for each feature set, level and least number of transitions: the errors of the diphones that have so many.
-- Rare diphones fit themselves, so they widen the deviation and weaken the correlation.
-- min_transitions: The fewest transitions that a diphone must have.
-- n_diphones: Number of such diphones.
-- mse_mean: The plain mean of their pooled errors, with dynamic references.
-- mse_std: The sample deviation of those errors.
-- biphone_correlation: Pearson's correlation of them with the biphone's.
with diphones as (
    select
        feature_set, level, n_transitions, mse,
        max(mse) filter (level = 'biphone') over (partition by feature_set, first_phone, second_phone) as biphone
    from dynamic_diphone_errors
)

select
    feature_set,
    min_transitions,
    level,
    count(*) as n_diphones,
    avg(mse) as mse_mean,
    stddev_samp(mse) as mse_std,
    nullif(corr(mse, biphone), 'nan') as biphone_correlation
from diphones
inner join unnest([1, 2, 3, 5, 10, 20]) as limits (min_transitions) on n_transitions >= min_transitions
group by all
