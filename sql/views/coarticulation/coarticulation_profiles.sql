-- version: 2
-- key: feature_set, phone, direction, position
-- One row for each feature set, phone, direction and point: how much of the phone's variance there its neighbour
-- explains, with the other side held fixed.
-- phone: The phone, or NULL for all together.
-- position: The point, from 0 at the phone's start to 1 at its end. Those outside lie in the phone on its other side.
-- distance: Mean seconds from the boundary with the neighbour.
-- effect: The share of the variance that the neighbour explains. It is NULL with too few contexts.
-- push: The share that this phone explains at that point of its own neighbours.
with _points as (from reading_points where delay = 0) -- noqa: ST03

select
    feature_set, phone, direction, position, distance, n_tokens,
    effect, effect_low, effect_high, push, push_low, push_high
from corpus_effects_at('_points')
