-- version: 1
-- key: feature_set, speaker, phone, direction
-- One row for each feature set, speaker, phone and direction: `coarticulation` from that speaker's tokens alone.
-- phone: The phone, or NULL for all together.
with by_speaker as (select phone_id, speaker as group_key from stored_phones) -- noqa: ST03

select
    feature_set, group_key as speaker, phone, direction, n_tokens,
    effect, effect_low, effect_high,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from coarticulation_by('by_speaker')
