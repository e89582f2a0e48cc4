-- version: 1
-- Time-normalised tracks: `values_at` a number of evenly spaced proportions, from 0 to 1.
create or replace macro tracks(spans, channel, points := 11, feature_set := null) as table
select *
from values_at(
    spans, channel, list_transform(range(points), lambda step: step / (points - 1)), feature_set := feature_set
)
