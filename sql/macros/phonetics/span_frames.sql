-- version: 3
-- Each row of `spans`, with the range of stored frames that lie in it: the base of `values_at` and `values_within`.
-- A point has its nearest frame. A channel that the warehouse lacks gives no rows, so that views can always be read.
create or replace macro span_frames(spans, channel, feature_set := null) as table
select
    span.*,
    grid.feature_set as _set,
    grid.is_imported as _is_imported,
    grid.names as _names,
    grid.place as _channel,
    grid.second as _channel2,
    grid.third as _channel3,
    grid.first_tick as _origin,
    grid.step_ticks as _step,
    recordings.recording_id as _recording,
    coalesce(voices.speaker, recordings.only_speaker) as _voice,
    coalesce(voices.audio_channel, recordings.audio_channel) as _audio,
    (round(span.start_time::double * 1e7) - _origin) / _step as _from,
    (round(span.end_time::double * 1e7) - _origin) / _step as _to,
    case when _from = _to then round(_from) else greatest(ceil(_from), 0) end::integer as _first,
    case when _from = _to then round(_to) else ceil(_to) - 1 end::integer as _last
from query_table(spans) as span
cross join channel_grid(channel, feature_set) as grid
left join (
    -- A span that is no speaker's, such as a note, is measured if its recording has only one stream.
    select
        recording, recording_id,
        case when min(speaker) = max(speaker) then min(speaker) end as only_speaker,
        case when min(audio_channel) = max(audio_channel) then min(audio_channel) end as audio_channel
    from stored_recordings
    inner join stored_voices using (recording_id)
    group by all
) as recordings on span.recording = recordings.recording
left join stored_voices as voices on recordings.recording_id = voices.recording_id and span.speaker = voices.speaker
