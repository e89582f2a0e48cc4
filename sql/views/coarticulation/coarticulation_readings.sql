-- version: 2
-- key: feature_set, phone, direction, position, distance
-- One row for each feature set, phone, direction and point of either `coarticulation_profiles` or
-- `coarticulation_points`, for less than the time of both.
-- phone: The phone, or NULL for all together.
-- position: The point, from 0 at the phone's start to 1 at its end. It is NULL at a fixed time.
-- distance: Seconds from the boundary with the neighbour; at a position, their mean.
-- effect: The share of the variance that the neighbour explains. It is NULL with too few contexts.
-- push: The share that this phone explains at that point of its own neighbours.
select
    feature_set, phone, direction, position, distance, n_tokens,
    effect, effect_low, effect_high, push, push_low, push_high
from corpus_effects_at('reading_points')
