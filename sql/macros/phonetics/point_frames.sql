-- version: 1
-- Each row of `spans` at each proportion, with the two frames about that time: the base of `values_at`. Both lie
-- inside the span, so no value comes from a neighbour.
create or replace macro point_frames(spans, channel, proportions, feature_set := null) as table
with points as (
    select *, unnest([proportions], recursive := true)::double as _proportion
    from span_frames(spans, channel, feature_set := feature_set)
),

placed as (
    select
        *,
        start_time + _proportion * (end_time - start_time) as _time,
        case
            when _proportion not between 0 and 1 then error('a proportion runs from 0 to 1; write 50% as 0.5')
            when _first <= _last and _time is not null
                then least(greatest((_time * 1e7 - _origin) / _step, _first), _last)
        end as _place
    from points
)

select
    placed.* exclude (_set, _origin, _step, _recording, _audio, _first, _last, _place),
    near.channels as _near,
    far.channels as _far,
    abs(_place - round(_place)) as _share
from placed
left join stored_frames as near
    on _set = near.feature_set and _recording = near.recording_id and _audio = near.audio_channel
    and round(_place)::integer = near.frame
left join stored_frames as far
    on _set = far.feature_set and _recording = far.recording_id and _audio = far.audio_channel
    and (floor(_place) + ceil(_place) - round(_place))::integer = far.frame
