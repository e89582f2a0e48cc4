-- version: 1
-- key: recording_id, speaker, stretch
-- One row for each pause-delimited stretch of pooled speech, with its place in the held-out study.
-- stretch: The stretch's number within its speaker and recording, from 1.
-- stretch_number: Its number in the corpus, from 0, by recording and time.
-- fold: The fold that it is tested in, 0 to 4.
-- smallest_share: The smallest share of training data that includes it.
with stretches as (
    select recording_id, speaker, stretch, min(start_tick) as start_tick
    from stored_phones
    where is_pooled
    group by all
),

numbered as (
    select recording_id, speaker, stretch, row_number() over (order by recording, start_tick, speaker) - 1 as place
    from stretches
    inner join stored_recordings using (recording_id)
)

select
    recording_id,
    speaker,
    stretch,
    place::integer as stretch_number,
    (place % 5)::integer as fold,
    1 / gcd(place // 5, 8) as smallest_share
from numbered
