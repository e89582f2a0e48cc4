-- version: 1
-- key: interval_id
-- One row for each interval or point of the other tiers, transcripts included. Join it to phones by time.
-- speaker: The speaker whose tier it is, if any.
-- tier: The tier's name; `utterances` for transcripts.
-- label: The label.
-- interval_id: The interval's id.
select
    recording,
    speaker,
    tier,
    label,
    seconds(start_tick) as start_time,
    seconds(end_tick) as end_time,
    interval_id
from stored_intervals
inner join stored_recordings using (recording_id)
