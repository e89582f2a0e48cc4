-- version: 2
-- key: feature_set, speaker, phone, direction
-- One row for each feature set, speaker, phone and direction: `coarticulation` from that speaker's tokens alone.
-- phone: The phone, or NULL for all together.
with copies as materialized (from coarticulation_copies),

uncopied as (select feature_set from copies where not is_current) -- noqa: ST03

select
    feature_set, speaker, phone, direction, n_tokens,
    effect, effect_low, effect_high,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from (
    from stored_speaker_effects semi join (from copies where is_current) using (feature_set)
    union all by name
    from speaker_effects('uncopied')
)
