-- version: 4
-- key: feature_set, transition_id, train_share, level
-- One row for each feature set, transition, share of training data and level: its error when its fold is left out of
-- training. `coartic build --heldout` fills it.
-- train_share: The share of the other folds' stretches that the references came from.
-- contexts: `unseen` if training lacks one of its two triphones, `rare` if it has 1 or 2 tokens of one, else `seen`.
-- stretch_number: The stretch that it lies in, as in `stretch_folds`.
with kinds as (
    select *, context_kind(training_tokens) as contexts
    from studied_heldout_rows('studied_sets')
)

select feature_set, transition_id, stretch_number, train_share, contexts, level, mse
from (unpivot kinds on columns(heldout_levels()) into name level value mse)
