-- version: 1
-- The rows of `coarticulation_readings` for the feature sets in `sets`, from the frames. `points` names some rows of
-- `reading_points`.
create or replace macro corpus_effects(sets, points := 'reading_points') as table
with _members as (from tokens_to_score(sets)) -- noqa: ST03

select
    feature_set, phone, direction, position, distance, n_tokens,
    effect, effect_low, effect_high, push, push_low, push_high
from neighbour_effects('_members', points, false)
semi join query_table(sets) using (feature_set)
