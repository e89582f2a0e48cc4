-- version: 2
-- key: feature_set, phone, direction, position, distance
-- One row for each feature set, phone, direction and point that `coarticulation` stands on: the phone's midpoint, that
-- of the phone on its other side, and six times from the boundary.
-- phone: The phone, or NULL for all together.
-- position: 0.5 at the phone's midpoint, and -0.5 or 1.5 at the other phone's. It is NULL at a fixed time.
-- distance: Seconds from the boundary with the neighbour; at a position, their mean.
-- effect: The share of the variance that the neighbour explains. It is NULL with too few contexts.
-- push: The share that this phone explains at that point of its own neighbours.
with _points as (from reading_points where is_summarised) -- noqa: ST03

select
    feature_set, phone, direction, position, distance, n_tokens,
    effect, effect_low, effect_high, push, push_low, push_high
from corpus_effects_at('_points')
