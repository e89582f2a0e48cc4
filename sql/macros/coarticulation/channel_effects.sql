-- version: 1
-- The rows of `channel_coarticulation` for the feature sets in `sets`, from the frames.
create or replace macro channel_effects(sets) as table
with _members as (from tokens_to_score(sets)) -- noqa: ST03

select
    feature_set, channel, phone, direction, n_tokens,
    effect, effect_low, effect_high,
    shift, shift_low, shift_high, unit,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from coarticulation_by('_members', by_channel := true)
semi join query_table(sets) using (feature_set)
left join stored_channels using (feature_set, channel)
