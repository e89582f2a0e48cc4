-- version: 1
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
with means as (
    select
        feature_set,
        level,
        train_share,
        contexts,
        sum(n_transitions)::bigint as n_transitions,
        sum(total) / sum(n_transitions) as mse_mean,
        ratio_margin(total, n_transitions::double) as margin,
        1 - sum(predicted_total) / nullif(sum(total), 0) as predicted_gain,
        ratio_margin(predicted_total, nullif(total, 0)) as predicted_gain_margin
    from heldout_stretch_errors
    group by all
)

select
    feature_set,
    level,
    train_share,
    contexts,
    n_transitions,
    mse_mean,
    mse_mean - margin as mse_low,
    mse_mean + margin as mse_high,
    predicted_gain,
    predicted_gain_margin
from means
