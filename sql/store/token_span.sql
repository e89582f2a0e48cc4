-- The recording, audio channel and times of the phone, word, transition or interval that has an id.
with tokens as (
    select recording_id, speaker, start_tick, end_tick from stored_phones where phone_id = $id
    union all
    select recording_id, speaker, start_tick, end_tick from stored_words where word_id = $id
    union all
    select recording_id, speaker, start_tick, end_tick from stored_intervals where interval_id = $id
    union all
    -- Rounding a middle up to a whole tick gives the frames that the transition was fitted to.
    select
        recording_id,
        speaker,
        (first_start_tick + boundary_tick + 1) // 2 as start_tick,
        (boundary_tick + second_end_tick + 1) // 2 as end_tick
    from stored_transitions
    where transition_id = $id
)

select recording, recording_id, duration, coalesce(audio_channel, 0) as audio_channel, start_tick, end_tick
from tokens
inner join stored_recordings using (recording_id)
left join stored_voices using (recording_id, speaker)
