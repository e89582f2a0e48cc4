-- version: 1
-- The rows of `heldout_mse_by_level` for the feature sets in `sets`.
create or replace macro heldout_means(sets) as table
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
    from stretch_errors(sets)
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
