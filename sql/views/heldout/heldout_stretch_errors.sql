-- version: 2
-- key: feature_set, train_share, contexts, stretch_number, level
-- One row for each feature set, stretch, share of training data, kind of context and level. Stretches are the units
-- of the study's confidence intervals, since the transitions within one are not independent.
-- train_share: The share of the other folds' stretches that the references came from.
-- contexts: `all`, or as in `heldout_errors`: `seen`, `rare` or `unseen`.
-- stretch_number: The stretch, as in `stretch_folds`.
-- total: The sum of the transitions' mean squared errors.
-- predicted_total: That sum for the `predicted` level.
with kinds as (
    select *, context_kind(training_tokens) as kind
    from studied_heldout_rows()
),

sums as (
    select
        feature_set,
        train_share,
        coalesce(kind, 'all') as contexts,
        stretch_number,
        count(*) as n_transitions,
        sum(predicted) as predicted_total,
        [
            sum(monophone), sum(broad_class), sum(biphone), sum(triphone), sum(backoff), sum(tree),
            sum(refitted_tree), sum(predicted), sum(predicted_timing)
        ] as totals
    from kinds
    group by feature_set, train_share, stretch_number, rollup (kind)
),

listed as (
    select *, unnest(heldout_levels()) as level, unnest(totals) as total
    from sums
)

select feature_set, train_share, contexts, stretch_number, level, n_transitions, total, predicted_total
from listed
where total is not null
