-- version: 1
-- Each row of `spans` at a proportion of its length, or at each of a list: its columns, `proportion`, `time`, and the
-- channel's `value`, interpolated between frames. `spans` names a view, table or CTE with `recording`, `speaker`,
-- `start_time` and `end_time`, such as `tokens` or `words`.
create or replace macro values_at(spans, channel, proportions, feature_set := null) as table
select
    * exclude (_channel, _proportion, _time, _near, _far, _share),
    _proportion as proportion,
    _time as time,
    interpolated(_near[_channel], _far[_channel], _share) as value
from point_frames(spans, channel, proportions, feature_set := feature_set)
