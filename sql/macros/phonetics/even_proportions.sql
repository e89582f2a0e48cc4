-- version: 1
-- A list of evenly spaced proportions, from 0 to 1.
create or replace macro even_proportions(points) as
list_transform(
    range(case when points < 2 then error('a track needs at least 2 points') else points end),
    lambda step: step / (points - 1)
)
