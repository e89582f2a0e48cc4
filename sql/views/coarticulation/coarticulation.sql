-- version: 1
-- key: feature_set, phone, direction
-- One row for each feature set, phone and direction: how much its neighbours change it, and it them. A figure is NULL
-- where the phone has too few contexts to tell.
with wanted as (
    select feature_set, phone, unnest(['carry_over', 'anticipation']) as direction
    from (select distinct feature_set from studied_channels)
    cross join stored_phone_classes
)

select
    feature_set, phone, direction, coalesce(n_tokens, 0) as n_tokens,
    effect, effect_low, effect_high,
    reach, reach_low, reach_high, reaches_further,
    across, across_low, across_high,
    push, push_low, push_high
from wanted
left join summarise_effects('coarticulation_points') using (feature_set, phone, direction)
