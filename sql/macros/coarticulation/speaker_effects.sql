-- version: 1
-- The rows of `speaker_coarticulation` for the feature sets in `sets`, from the frames.
create or replace macro speaker_effects(sets) as table
with _members as ( -- noqa: ST03
    select phone_id, speaker as group_key from stored_phones semi join tokens_to_score(sets) using (phone_id)
)

select
    feature_set, group_key as speaker, phone, direction, n_tokens,
    effect, effect_low, effect_high,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from coarticulation_by('_members')
semi join query_table(sets) using (feature_set)
