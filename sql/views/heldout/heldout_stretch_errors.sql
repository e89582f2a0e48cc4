-- version: 3
-- key: feature_set, train_share, contexts, stretch_number, level
-- One row for each feature set, stretch, share of training data, kind of context and level. Stretches are the units
-- of the study's confidence intervals, since the transitions within one are not independent.
-- train_share: The share of the other folds' stretches that the references came from.
-- contexts: `all`, or as in `heldout_errors`: `seen`, `rare` or `unseen`.
-- stretch_number: The stretch, as in `stretch_folds`.
-- total: The sum of the transitions' mean squared errors.
-- predicted_total: That sum for the `predicted` level.
select feature_set, train_share, contexts, stretch_number, level, n_transitions, total, predicted_total
from stretch_errors('studied_sets')
