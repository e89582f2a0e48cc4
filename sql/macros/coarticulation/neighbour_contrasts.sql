-- version: 1
-- One row for each case of `neighbour_cases`, point and slot of `neighbour_sums`. `residual` is how far its tokens lie
-- from all those of its control. If the neighbour shifts a token by d, `residual` is about d * `leverage`.
create or replace macro neighbour_contrasts(cases, sums) as table
with directed as materialized (
    select cell, target, source, control, point, slot, n, total, variance, deviation
    from query_table(sums)
    inner join query_table(cases) using (cell)
    where point between first_point and last_point
),

controls as (
    select control, point, slot, sum(n) as n_control, sum(total) / sum(n) as mean
    from directed
    group by all
)

select
    cell, target, source, point, slot, n, variance, deviation,
    (total - n * mean)::float as residual,
    (n * (1 - n / n_control))::float as leverage
from directed
inner join controls using (control, point, slot)
where n < n_control
