-- version: 1
-- One row for each case of `neighbour_cases`, with how its contexts are spread over the speakers. `kept` is the share
-- of a neighbour's shift that is left once each speaker's mean is subtracted: 1 if all read one list, and less where
-- each has a few contexts of their own. `variety` is how much more a speaker's contexts differ than random draws.
create or replace macro neighbour_designs(tokens) as table
with cases as materialized (from neighbour_cases(tokens)),

spoken as materialized (
    select
        cell, speaker,
        dense_rank() over (order by group_key, phone, stress) as sound,
        dense_rank() over (order by before, after) as context,
        count(*) as n,
        sum(count(*)) over (partition by group_key, phone, stress, speaker) as n_own
    from query_table(tokens)
    group by cell, group_key, phone, stress, before, after, speaker
    qualify n_own > 1
),

counted as materialized (
    select cell, sound, target, source, control, speaker, n, n_own
    from spoken
    inner join cases using (cell)
),

-- A neighbour's `share` of a speaker's tokens is the part of its shift that goes into their mean.
sources as materialized (
    select target, source, speaker, sum(n / n_own) as share
    from counted
    group by all
),

in_cells as (
    select
        cell, sound, source, control,
        sum(n * share) / sum(n) as lost_in_cell,
        1 - sum(n) / sum(sum(n)) over (partition by control) as others_share
    from counted
    inner join sources using (source, speaker)
    group by cell, sound, source, control
),

controls as (
    select target, control, speaker, sum(n) / sum(sum(n)) over (partition by control) as weight
    from counted
    group by target, control, speaker
),

in_controls as (
    select source, control, sum(weight * share) as lost_in_control
    from controls
    inner join sources using (target, speaker)
    group by all
),

-- The chance that two tokens have different contexts: if they are one speaker's, and if they are drawn from all.
within_speakers as (
    select sound, sum(n - n * n / n_own) / sum(n - n / n_own) as own_chance
    from (select sound, n_own, sum(n) as n from spoken group by sound, speaker, n_own, context)
    group by all
),

overall as (
    select sound, 1 - sum(n * n) / sum(n) ^ 2 as chance
    from (select sound, sum(n) as n from spoken group by sound, context)
    group by all
)

select
    cases.*,
    1 - (lost_in_cell - lost_in_control) / others_share as kept,
    greatest(own_chance / chance, 1) as variety
from cases
inner join in_cells using (cell, source, control)
inner join in_controls using (source, control)
inner join within_speakers using (sound)
inner join overall using (sound)
where others_share > 0 and chance > 0 and kept > 0.01
