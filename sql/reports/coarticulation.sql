-- How far each phone resists its neighbours at its midpoint, the most resistant first. All phones together lead, and
-- those with a margin over 0.15 come last. Effects are shares of the phone's variance, margins are half a 95% interval,
-- and reaches are in milliseconds.
-- if_empty: no phone recurs in enough contexts to tell; build a larger corpus
select
    feature_set, coalesce(phone, '(all)') as phone, n_tokens,
    resistance, margin, carry_over, anticipation, push, push_margin,
    round(1000 * carry_over_reach)::integer as carry_over_ms,
    round(1000 * anticipation_reach)::integer as anticipation_ms,
    reaches_further
from phone_resistance as own
where coalesce(resistance, carry_over, anticipation, push) is not null
order by feature_set, own.phone is not null, margin > 0.15, resistance desc, own.phone
