-- Each channel's coarticulation at the midpoint, over all phones: the share of its variance, and the typical shift in
-- its own unit, with 95% intervals.
-- if_empty: no phone recurs in enough contexts to tell; build a larger corpus
select
    feature_set, channel, direction, n_tokens, effect, effect_low, effect_high, shift, shift_low, shift_high, own.unit,
    round(1000 * reach)::integer as reach_ms,
    reaches_further
from channel_coarticulation as own
left join channels using (feature_set, channel)
where phone is null
qualify count(effect) over () > 0
order by feature_set, channel_number, direction desc
