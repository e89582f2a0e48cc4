-- The token with an id, or the phones at a time in a recording. A parameter that is NULL allows any; speech is then
-- preferred to a pause, and the middle of a recording to its edges.
with spans as (
    select phone_id as id, recording, speaker, label, start_time, end_time, if(is_pause, 2, 1) as preference
    from phones
    union all
    select word_id, recording, speaker, word, start_time, end_time, 3
    from words
    union all
    select transition_id, recording, speaker, first_phone || ' to ' || second_phone, start_time, end_time, 4
    from transitions
)

select recording, speaker, label, start_time, end_time, duration, audio_channel
from spans
inner join stored_recordings using (recording)
inner join stored_voices using (recording_id, speaker)
where
    coalesce(id = $id, true)
    and coalesce(recording = $recording, true)
    and coalesce(start_time <= $time and $time < end_time, true)
    and coalesce(speaker = $speaker, true)
qualify preference = min(preference) over ()
order by recording, abs(start_time - seconds(duration) / 2), speaker
limit 10
