-- version: 2
-- key: feature_set, side, effect, phone, near, far, channel
-- One row for each effect of the predictor and channel, fitted to all the data by `coartic build --heldout`.
-- A side of a transition is predicted by the sum of its five effects. With over 80 phones, only the effects that have
-- tokens are listed; `predicted_side` works out the others.
-- side: `start` or `end`.
-- effect: `phone`, `near` (with the near context), `far` (with the far context), `across` (both contexts), `residual`.
-- phone: The side's own phone, where the effect depends on it.
-- near: The transition's other phone, likewise.
-- far: The context beyond the side's own phone, likewise.
-- n_tokens: Number of transitions that have the effect; with none, it comes from similar phones.
-- value: The effect on the reference, in deviations from the speaker's mean.
-- break_place: The effect on the side's break point: -1 is the first phone's middle, 0 the boundary, 1 the second's.
-- log_duration: The effect on the logarithm of the phone's seconds.
-- prior_variance: The variance of such effects over a token's. Without similar phones, k would be its inverse.
select
    feature_set,
    side,
    effect,
    phone,
    near,
    far,
    channel,
    n_tokens,
    levels[channel_number] as value,
    breaks[channel_number] as break_place,
    log_duration,
    prior_variance,
    channel_number
from stored_effects
inner join stored_shrinkage using (feature_set, side, effect)
inner join stored_channels using (feature_set, channel_number)
