-- version: 1
-- A list of evenly spaced proportions, from 0 to 1.
create or replace macro even_proportions(points) as list_transform(range(points), lambda step: step / (points - 1))
