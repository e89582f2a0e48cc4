-- version: 1
-- As `values_at`, with `f1`, `f2` and `f3` side by side in place of `value`.
create or replace macro formants_at(spans, proportions, feature_set := null) as table
select
    * exclude (_channel, _proportion, _time, _near, _far, _share),
    _proportion as proportion,
    _time as time,
    interpolated(_near[_channel], _far[_channel], _share) as f1,
    interpolated(_near[_channel + 1], _far[_channel + 1], _share) as f2,
    interpolated(_near[_channel + 2], _far[_channel + 2], _share) as f3
from point_frames(spans, 'f1', proportions, feature_set := feature_set)
