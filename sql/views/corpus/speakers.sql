-- version: 1
-- key: speaker
-- One row for each speaker.
-- n_recordings: Number of recordings that the speaker is in.
-- n_phones: Number of speech phones.
-- speech_seconds: Total length of those phones.
-- attributes: The speaker's row of the attribute table, as text: `attributes['age']`.
with appearances as (
    select speaker, count(distinct recording_id) as n_recordings
    from stored_voices
    group by all
),

speech as (
    select speaker, count(*) as n_phones, seconds(sum(end_tick - start_tick)) as speech_seconds
    from stored_phones
    where kind = 'speech'
    group by all
)

select
    speaker,
    n_recordings,
    coalesce(n_phones, 0) as n_phones,
    coalesce(speech_seconds, 0) as speech_seconds,
    attributes
from appearances
left join speech using (speaker)
left join stored_speakers using (speaker)
