-- version: 1
-- One row for each group, feature set, phone, direction and point: the neighbour's effect there, and the phone's push.
-- `groups` and `by_channel` are those of `coarticulation_by`, and `points` names some rows of `reading_points`.
create or replace macro neighbour_effects(groups, points, by_channel) as table
with _tokens as materialized (from neighbour_tokens(groups)), -- noqa: ST03

_cases as materialized (from neighbour_designs('_tokens')),

_sums as (from neighbour_sums('_tokens', points)), -- noqa: ST03

contrasts as materialized (from neighbour_contrasts('_cases', points, '_sums')),

sources as (
    select family, source, point, slot, sum(n) as n_source, sum(residual) as residuals, sum(leverage) as leverages
    from contrasts
    group by all
),

-- `part` is the first slot of those that are added up.
parts as (
    select slot, case when by_channel then slot else min(slot) over (partition by feature_set) end as part
    from studied_channels
),

replicated as (
    select *, 1 - n_source / sum(n_source) over (partition by family, point, slot) as others_share
    from sources
    inner join parts using (slot)
),

-- A case's shift is multiplied by the shift that the same neighbour makes in all other cases, so chance cancels out.
products as (
    select
        cell, source, point, part,
        max(n) as n_tokens,
        sum(residual * (residuals - residual) / n_source) as gain,
        sum(leverage * (leverages - leverage) / n_source / (others_share * others_share) * variance) as size,
        max(sqrt(variance) * deviation) as spread
    from contrasts
    inner join replicated using (source, point, slot)
    where leverages > leverage
    group by all
),

-- A speaker who says each word once varies more than one who draws words at random. `whole` leaves that part out.
timed as (
    select
        *,
        size - (variety - 1) * gain as whole,
        case when direction = 'anticipation' then 1 - position else position end as way,
        case when way < 1 then way * duration else duration + (way - 1) * other_duration end as distance
    from products
    inner join _cases using (cell, source)
    inner join query_table(points) using (direction, point)
),

-- Each product has two cases in it, which doubles the margin of a plain ratio. The variance that is left
-- unexplained has a margin of its own.
pooled as (
    select
        part, group_key, direction, point,
        coalesce(phone, neighbour) as subject,
        grouping(neighbour) = 0 as is_push,
        sum(n_tokens)::bigint as n_tokens,
        sum(distance * n_tokens) / sum(n_tokens) as distance,
        case when count(*) >= 8 and sum(whole) > 0 then sum(gain) / sum(whole) end as share,
        1.96 * share * (1 - share) * sqrt(2 / sum(n_tokens / variety)) as noise_margin,
        sqrt((2 * ratio_margin(gain, whole)) ^ 2 + noise_margin ^ 2) as margin,
        case when by_channel and share not null then sqrt(sum(size * spread ^ 2) * sum(whole)) / sum(size) end as spread
    from timed
    group by part, group_key, direction, point, grouping sets (phone, neighbour, ())
    having not (is_push and direction = 'both')
),

paired as (
    select
        part, group_key, direction, point, subject,
        max(pooled) filter (not is_push) as own,
        max(pooled) filter (is_push) as given
    from pooled
    group by all
)

select
    feature_set,
    group_key,
    case when by_channel then channel end as channel,
    subject as phone,
    direction,
    case when delay = 0 then asked.position end as position,
    case when delay = 0 then own.distance else abs(delay) end as distance,
    coalesce(own.n_tokens, 0) as n_tokens,
    own.share as effect,
    own.share - own.margin as effect_low,
    own.share + own.margin as effect_high,
    given.share as push,
    given.share - given.margin as push_low,
    given.share + given.margin as push_high,
    shift_of(effect, own.spread) as shift,
    shift_of(effect_low, own.spread) as shift_low,
    shift_of(effect_high, own.spread) as shift_high
from paired
inner join query_table(points) as asked using (direction, point)
inner join studied_channels on part = slot
qualify direction != 'both' or subject is not null
    or own.n_tokens = max(own.n_tokens) over (partition by part, group_key, point, subject)
