-- version: 1
-- One row for each cell of `neighbour_tokens` and direction. It numbers the phone (`target`), the phone with what may
-- shift it (`source`), and the phone with what is held fixed (`control`). A word list compares neighbours only within
-- one frame, such as `_ a t`, so each is a `family` of sources; in other speech the whole target is one.
create or replace macro neighbour_cases(tokens) as table
with cells as (
    select
        cell, group_key, phone, stress, before, after, fifth,
        avg(duration) as duration, avg(before_duration) as before_duration, avg(after_duration) as after_duration
    from query_table(tokens)
    group by all
),

directed as (
    select
        *, 'carry_over' as direction, before.phone as neighbour, [before] as varied, [after] as fixed,
        after_duration as other_duration
    from cells
    where before.is_neighbour
    union all
    select *, 'anticipation', after.phone, [after], [before], before_duration
    from cells
    where after.is_neighbour
    union all
    select *, 'both', before.phone || '_' || after.phone, [before, after], [], null
    from cells
    where fifth is not null and before.is_neighbour and after.is_neighbour
)

select
    cell, group_key, phone, direction, neighbour, duration, other_duration,
    (dense_rank() over (order by direction, group_key, phone, stress))::integer as target,
    (dense_rank() over (order by direction, group_key, phone, stress, frame))::integer as family,
    (dense_rank() over (order by direction, group_key, phone, stress, frame, varied))::integer as source,
    (dense_rank() over (order by direction, group_key, phone, stress, fixed, fifth))::integer as control
from (select *, case when fifth is not null then fixed end as frame from directed)
