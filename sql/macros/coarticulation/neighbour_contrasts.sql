-- version: 2
-- One row for each case of `neighbour_designs`, point and slot of `neighbour_sums`. `residual` is how far its tokens
-- lie from all those of its control. If the neighbour shifts a token by d, `residual` is about d * `leverage`.
-- `variance` is that of all the phone's tokens that have a neighbour on that side.
create or replace macro neighbour_contrasts(cases, points, sums) as table
with directed as materialized (
    select cell, target, family, source, control, point, slot, n, total, squares, freedom, deviation, kept
    from query_table(sums)
    inner join query_table(cases) using (cell)
    semi join query_table(points) using (direction, point)
),

totals as materialized (
    select
        target, control, point, slot,
        sum(n) as n_control, sum(total) as total, sum(squares) as squares, sum(freedom) as freedom
    from directed
    group by all
),

variances as (
    select target, point, slot, (sum(squares) - sum(total) ^ 2 / sum(n_control)) / sum(freedom) as variance
    from totals
    group by all
),

controls as (
    select control, point, slot, n_control, total / n_control as mean, variance::float as variance
    from totals
    inner join variances using (target, point, slot)
    where variance > 1e-9
)

-- After an inner join DuckDB expects one row, and would then hash these rows and not the few that they are joined to.
select
    cell, family, source, point, slot, n, variance, deviation,
    (total - n * mean)::float as residual,
    (kept * n * (1 - n / n_control))::float as leverage
from directed
left join controls using (control, point, slot)
where n < coalesce(n_control, 0)
