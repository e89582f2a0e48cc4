-- version: 1
-- key: feature_set, phone
-- One row for each feature set and phone: both directions of `coarticulation` side by side. A margin is half a 95%
-- interval.
-- phone: The phone, or NULL for all together.
-- resistance: The share of its variance at the midpoint that neither neighbour explains.
-- margin: The margin of `resistance`.
-- carry_over: The share that the phone before explains.
-- anticipation: The share that the phone after explains.
-- balance: `carry_over` less `anticipation`.
-- balance_margin: The margin of `balance`.
-- push: The share that it explains at the midpoints of its neighbours, as a mean of the two sides.
-- push_margin: The margin of `push`.
-- carry_over_reach: Seconds after its start at which the phone before explains under 5%.
-- anticipation_reach: Seconds before its end at which the phone after does.
with sides as (
    select
        feature_set,
        phone,
        max(summary) filter (direction = 'carry_over') as before,
        max(summary) filter (direction = 'anticipation') as after,
        max(summary) filter (direction = 'both' and effect is not null) as together
    from summarise_profiles('coarticulation_profiles') as summary
    group by all
)

select
    feature_set,
    phone,
    greatest(before.n_tokens, after.n_tokens, together.n_tokens) as n_tokens,
    1 - coalesce(together.effect, before.effect + after.effect) as resistance,
    coalesce(together.effect_high - together.effect, sides_margin) as margin,
    before.effect as carry_over,
    after.effect as anticipation,
    before.effect - after.effect as balance,
    sides_margin as balance_margin,
    (before.push + after.push) / 2 as push,
    sqrt((before.push_high - before.push) ^ 2 + (after.push_high - after.push) ^ 2) / 2 as push_margin,
    before.reach as carry_over_reach,
    after.reach as anticipation_reach
from (
    select *, sqrt((before.effect_high - before.effect) ^ 2 + (after.effect_high - after.effect) ^ 2) as sides_margin
    from sides
)
