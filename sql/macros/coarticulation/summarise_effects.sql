-- version: 1
-- One row for each phone and direction in a relation like `coarticulation_points`: its midpoint, and its reach.
create or replace macro summarise_effects(effects) as table
with points as (
    select * from query_table(effects)
    union all by name
    select null as group_key, null as channel, null as shift, null as shift_low, null as shift_high where false
),

lines as (
    select
        feature_set, group_key, channel, phone, direction,
        max(points) filter (position = 0.5) as middle,
        max(points) filter (position in (-0.5, 1.5)) as beyond,
        list(points order by distance) filter (position is null and effect is not null) as measured
    from points
    group by all
),

-- A dip does not end the reach where the effect clearly comes back, as from vowel to vowel across a consonant.
listed as (
    select
        *,
        list_max([n for n in range(1, len(measured) + 1) if measured[n].effect_low >= 0.05]) as last_clear,
        case when middle.effect is not null then measured[coalesce(last_clear, 1):] end as line
    from lines
)

select
    feature_set, group_key, channel, phone, direction,
    middle.n_tokens,
    middle.effect, middle.effect_low, middle.effect_high,
    middle.shift, middle.shift_low, middle.shift_high,
    middle.push, middle.push_low, middle.push_high,
    beyond.effect as across, beyond.effect_low as across_low, beyond.effect_high as across_high,
    reach_of([point.distance for point in line], [point.effect for point in line]) as reach,
    reach_of([point.distance for point in line], [point.effect_low for point in line]) as reach_low,
    nullif(
        reach_of([point.distance for point in line], [point.effect_high for point in line]), line[-1].distance
    ) as reach_high,
    reach = line[-1].distance as reaches_further
from listed
where middle is not null
