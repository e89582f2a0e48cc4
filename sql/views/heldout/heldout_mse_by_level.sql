-- version: 2
-- key: feature_set, level, train_share, contexts
-- One row for each feature set, level, share of training data and kind of context: the error on folds that training
-- never saw, with dynamic references. `coartic build --heldout` fills it.
-- level: As in `mse_by_level`, or `backoff`, `refitted_tree`, `predicted` or `predicted_timing`.
-- train_share: The share of the other folds' stretches that the references came from.
-- contexts: `all`, or as in `heldout_errors`: `seen`, `rare` or `unseen`.
-- mse_low: The lower end of the mean's 95% interval, with stretches as units.
-- mse_high: Its upper end.
-- predicted_gain: The share of this level's error that `predicted` removes.
-- predicted_gain_margin: Half the 95% interval of that share, paired by stretch.
with copies as materialized (
    select feature_set, is_current from study_copies
),

uncopied as (
    select feature_set from copies where not is_current
)

select
    feature_set, level, train_share, contexts, n_transitions,
    mse_mean, mse_low, mse_high, predicted_gain, predicted_gain_margin
from (
    from stored_heldout_means semi join (from copies where is_current) using (feature_set)
    union all by name
    from heldout_means('uncopied')
)
