-- version: 1
-- key: system
-- One row for each system of the latest `experiment scarcity`, beside the tree with as much speech and with twice as
-- much. The margins are those of `paired_differences`.
-- system: The kind of model and its minutes, such as `tree_6`.
-- kind: `monophone`, `biphone`, `tree`, `smoothed` or `predicted`.
-- minutes: The training speech that was asked for, without the tuning speech.
-- trained_minutes: What it came to in whole utterances: at most a quarter more.
-- n_tokens: Number of phones in the references.
-- accuracy: One less the substitutions, deletions and insertions.
-- reduction: The share of the tree's errors that it removes, with the same minutes.
-- reduction_margin: Half the width of the 95% interval about the reduction.
-- lead_on_double: Its accuracy less the tree's with twice the minutes; NULL where that size was not run.
-- lead_on_double_margin: Half the width of the 95% interval about that lead.
-- tuned: The settings that were chosen on the tuning speech.
with systems as (
    select
        system, n_tokens, accuracy, is_stale,
        split_part(system, '_', 1) as kind,
        try_cast(split_part(system, '_', 2) as double) as minutes
    from error_rates
    where experiment = 'scarcity'
),

against_trees as materialized (
    select
        system, difference, difference_margin, reduction, reduction_margin,
        try_cast(split_part(baseline, '_', 2) as double) as tree_minutes
    from paired_differences
    where experiment = 'scarcity' and metric = 'word_error' and starts_with(baseline, 'tree_')
),

latest as (
    select settings
    from experiment_runs
    where experiment = 'scarcity' and is_latest
)

select
    systems.system, kind, minutes,
    json_extract(settings, '/trained_minutes/' || split_part(systems.system, '_', 2))::double as trained_minutes,
    n_tokens, accuracy,
    same.reduction,
    same.reduction_margin,
    doubled.difference as lead_on_double,
    doubled.difference_margin as lead_on_double_margin,
    json_extract(settings, '/tuned/' || systems.system) as tuned,
    is_stale
from systems
cross join latest
left join against_trees as same on systems.system = same.system and minutes = same.tree_minutes
left join against_trees as doubled on systems.system = doubled.system and 2 * minutes = doubled.tree_minutes
