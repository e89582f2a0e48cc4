-- One row for each recording: whether it repeats or lacks a speaker, and how long it lasts.
select
    recording_id,
    count(*) as copies,
    min(seconds(duration)) as seconds,
    bool_or(recording_id not in (select stored_voices.recording_id from stored_voices))::integer as without_speaker
from stored_recordings
group by recording_id
