-- version: 2
-- key: feature_set, channel, phone, direction
-- One row for each studied channel, phone and direction: `coarticulation` in that channel alone, and in its own unit.
-- phone: The phone, or NULL for all together.
-- shift: How far a neighbour typically moves the midpoint, in `unit`: a root mean square.
-- shift_low: The lower end of its 95% interval.
-- shift_high: The upper end.
-- unit: The channel's unit, if any.
with copies as materialized (from coarticulation_copies),

uncopied as (select feature_set from copies where not is_current) -- noqa: ST03

select
    feature_set, channel, phone, direction, n_tokens,
    effect, effect_low, effect_high,
    shift, shift_low, shift_high, unit,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from (
    from stored_channel_effects semi join (from copies where is_current) using (feature_set)
    union all by name
    from channel_effects('uncopied')
)
