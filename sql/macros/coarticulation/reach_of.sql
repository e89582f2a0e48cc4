-- version: 1
-- The distance at which a profile first falls below 5% of the variance, or the last one if it never does. Both lists
-- run away from the boundary, and the profile is straight between its points.
create or replace macro reach_of(distances, effects) as
coalesce(
    [
        case
            when point = 1 then 0
            else distances[point - 1] + (distances[point] - distances[point - 1])
            * (effects[point - 1] - 0.05) / (effects[point - 1] - effects[point])
        end
        for point in range(1, len(effects) + 1) if effects[point] < 0.05
    ][1],
    distances[-1]
)
