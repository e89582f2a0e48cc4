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
-- reaches_further: Whether the longer reach is only a lower limit.
-- is_uneven: For all phones: whether the directions rest on different ones. `resistance` is then their mean.
with sides as (
    select
        feature_set,
        phone,
        max(summary) filter (direction = 'carry_over') as before,
        max(summary) filter (direction = 'anticipation') as after,
        max(summary) filter (direction = 'both' and effect is not null) as together
    from summarise_effects('coarticulation_points') as summary
    group by all
),

compared as materialized (
    select
        *,
        greatest(before.n_tokens, after.n_tokens, together.n_tokens) as n_tokens,
        before.effect - after.effect as balance,
        sqrt((before.effect_high - before.effect) ^ 2 + (after.effect_high - after.effect) ^ 2) as balance_margin,
        1 - coalesce(together.effect, before.effect + after.effect) as resistance,
        coalesce(together.effect_high - together.effect, balance_margin) as margin
    from sides
),

means as (
    select
        feature_set,
        sum(n_tokens) filter (balance is null) > 0.1 * sum(n_tokens) as is_uneven,
        weighted_avg(resistance, n_tokens) as resistance,
        mean_margin(margin, n_tokens) as margin,
        weighted_avg(balance, n_tokens) as balance,
        mean_margin(balance_margin, n_tokens) as balance_margin
    from compared
    where phone is not null and coalesce(before.effect, after.effect, together.effect) is not null
    group by feature_set
)

select
    own.feature_set,
    own.phone,
    n_tokens,
    case when is_uneven then means.resistance else own.resistance end as resistance,
    case when is_uneven then means.margin else own.margin end as margin,
    before.effect as carry_over,
    after.effect as anticipation,
    case when is_uneven then means.balance else own.balance end as balance,
    case when is_uneven then means.balance_margin else own.balance_margin end as balance_margin,
    (before.push + after.push) / 2 as push,
    sqrt((before.push_high - before.push) ^ 2 + (after.push_high - after.push) ^ 2) / 2 as push_margin,
    before.reach as carry_over_reach,
    after.reach as anticipation_reach,
    greatest(before.reaches_further, after.reaches_further) as reaches_further,
    coalesce(is_uneven, false) as is_uneven
from compared as own
left join means on own.feature_set = means.feature_set and own.phone is null
