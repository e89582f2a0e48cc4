-- version: 1
-- key: word_id
-- One row for each word token.
select
    recording,
    speaker,
    word,
    seconds(start_tick) as start_time,
    seconds(end_tick) as end_time,
    seconds(end_tick - start_tick) as duration,
    word_id
from stored_words
inner join stored_recordings using (recording_id)
