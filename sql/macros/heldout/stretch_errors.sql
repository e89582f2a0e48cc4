-- version: 2
-- The rows of `heldout_stretch_errors` for the feature sets in `sets`.
create or replace macro stretch_errors(sets) as table
with kinds as (
    select *, context_kind(training_tokens) as kind
    from studied_heldout_rows(sets)
),

sums as (
    select
        feature_set,
        train_share,
        coalesce(kind, 'all') as contexts,
        stretch_number,
        count(*) as n_transitions,
        sum(predicted) as predicted_total,
        sum(columns(heldout_levels())) as "\0"
    from kinds
    group by feature_set, train_share, stretch_number, rollup (kind)
)

select feature_set, train_share, contexts, stretch_number, level, n_transitions, total, predicted_total
from (unpivot sums on columns(heldout_levels()) into name level value total)
