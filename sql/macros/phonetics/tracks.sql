-- version: 3
-- Time-normalised tracks: `values_at` a number of evenly spaced proportions, from 0 to 1.
create or replace macro tracks(spans, channel, points := 11, feature_set := null, corrected := true) as table
with _tracked as (from query_table(spans)) -- noqa: ST03

select *
from values_at('_tracked', channel, even_proportions(points), feature_set := feature_set, corrected := corrected)
