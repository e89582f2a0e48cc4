-- version: 1
-- The distance at which a neighbour's effect first falls below 5% of the variance, or the last one if it never does.
-- Both lists run away from the boundary. The shift, which is the effect's root, is taken as straight between points.
create or replace macro reach_of(distances, effects) as
coalesce(
    [
        case
            when point = 1 then 0
            else distances[point - 1] + (distances[point] - distances[point - 1])
            * (shift_of(effects[point - 1], 1) - sqrt(0.05))
            / (shift_of(effects[point - 1], 1) - shift_of(effects[point], 1))
        end
        for point in range(1, len(effects) + 1) if effects[point] < 0.05
    ][1],
    distances[-1]
)
