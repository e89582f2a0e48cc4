-- version: 1
-- Each row of `spans`, with the range of stored frames that lie in it: the base of `values_at` and `values_within`.
-- Of the feature sets that have the channel, the default is the one with the shortest name, so without modifiers.
create or replace macro span_frames(spans, channel, feature_set := null) as table
select
    span.*,
    grid.feature_set as _set,
    grid.channel_number as _channel,
    grid.first_tick as _origin,
    grid.step_ticks as _step,
    recordings.recording_id as _recording,
    coalesce(voices.audio_channel, recordings.audio_channel) as _audio,
    greatest(ceil((round(span.start_time::double * 1e7) - _origin) / _step), 0)::integer as _first,
    ceil((round(span.end_time::double * 1e7) - _origin) / _step)::integer - 1 as _last
from query_table(spans) as span
cross join (
    select sets.feature_set, channel_number, first_tick, step_ticks
    from stored_channels as known
    inner join stored_feature_sets as sets on known.feature_set = sets.feature_set
    where known.channel = channel and coalesce(sets.feature_set = feature_set, true)
    order by length(sets.feature_set), sets.feature_set
    limit 1
) as grid
left join (
    -- A span that is no speaker's, such as a note, is measured if its recording has only one stream.
    select
        recording, recording_id,
        case when min(audio_channel) = max(audio_channel) then min(audio_channel) end as audio_channel
    from stored_recordings
    inner join stored_voices using (recording_id)
    group by all
) as recordings on span.recording = recordings.recording
left join stored_voices as voices on recordings.recording_id = voices.recording_id and span.speaker = voices.speaker
