-- version: 1
-- key: direction, point
-- One row for each direction and point at which `coarticulation` reads a token. The reach has points of its own, at
-- fixed times, since a share of a phone's length is another time in each token.
-- point: The point's number.
-- position: From 0 at the phone's start to 1 at its end. Those outside lie in the phone on its other side.
-- delay: Seconds after that position; 0 except for the reach.
-- is_summarised: Whether `coarticulation` itself needs it.
with positions as (select unnest([-0.5, -0.1, 0.1, 0.3, 0.5, 0.7, 0.9, 1.1, 1.5])::double as position),

delays as (select unnest([0.015, 0.035, 0.055, 0.075, 0.105, 0.15])::double as delay),

points as (
    select 'carry_over' as direction, position, 0 as delay from positions where position > 0
    union all
    select 'anticipation', position, 0 from positions where position < 1
    union all
    select 'both', position, 0 from positions where position between 0 and 1
    union all
    select 'carry_over', 0, delay from delays
    union all
    select 'anticipation', 1, -delay from delays
)

select
    direction,
    (dense_rank() over (order by position, delay))::tinyint as point,
    position,
    delay,
    delay != 0 or position in (-0.5, 0.5, 1.5) as is_summarised
from points
