-- The share of the variance that each neighbour explains at each point of a phone, over all phones, with 95%
-- intervals. A position below 0 or above 1 lies in the phone on the other side.
-- if_empty: no phone recurs in enough contexts to tell; build a larger corpus
select
    feature_set, direction, position, round(1000 * distance)::integer as distance_ms, n_tokens,
    effect, effect_low, effect_high
from coarticulation_profiles
where phone is null and effect is not null
order by feature_set, direction desc, distance
