-- Each speaker's coarticulation over all phones: the effect at the midpoint and its reach, with 95% intervals.
-- if_empty: no speaker has a phone in enough contexts to tell
select
    feature_set, speaker, direction, n_tokens, effect, effect_low, effect_high,
    round(1000 * reach)::integer as reach_ms,
    round(1000 * reach_low)::integer as reach_low_ms,
    round(1000 * reach_high)::integer as reach_high_ms,
    reaches_further
from speaker_coarticulation
where phone is null
qualify count(effect) over () > 0
order by feature_set, speaker, direction desc
