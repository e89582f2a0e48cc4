-- version: 2
-- key: recording, speaker, start_time
-- One row for each utterance that the aligner was given, the most doubtful first.
-- rank: Its place, from 1: failures first, and then by doubt.
-- outcome: `aligned`, `retried` (it needed the wider beam) or `failed`.
-- doubt: The mean over its time of the `shortfall` in `phone_scores`; NULL where it failed.
-- worst_time: The start of the phone or pause that adds most to the doubt, in seconds; of equals, the first.
-- n_missing_words: Number of its words that have no pronunciation.
-- transcript: The transcript as it was given.
with doubts as (
    select
        recording,
        speaker,
        utterance_start_time as start_time,
        weighted_avg(shortfall, duration) as doubt,
        arg_max(phone_scores.start_time, (shortfall * duration, -phone_scores.start_time)) as worst_time
    from phone_scores
    group by recording, speaker, utterance_start_time
),

given as (
    select
        recording,
        speaker,
        seconds(start_tick) as start_time,
        seconds(end_tick) as end_time,
        outcome,
        n_missing_words,
        transcript
    from stored_alignments
    inner join stored_recordings using (recording_id)
)

select
    row_number() over (order by doubt desc nulls first, recording, start_time, speaker) as rank,
    recording,
    speaker,
    start_time,
    end_time,
    outcome,
    doubt,
    worst_time,
    n_missing_words,
    transcript
from given
left join doubts using (recording, speaker, start_time)
order by rank
