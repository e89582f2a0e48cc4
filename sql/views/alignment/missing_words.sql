-- version: 1
-- key: word
-- One row for each word of the transcripts that has no pronunciation, and was aligned as spoken noise.
-- word: The word, in lower case.
-- n_recordings: Number of recordings that hold it.
-- first_recording: The first of them.
select
    word,
    sum(missing.n_tokens)::bigint as n_tokens,
    count(*) as n_recordings,
    min(recording) as first_recording
from stored_missing_words as missing
inner join stored_recordings using (recording_id)
group by word
order by n_tokens desc, word
