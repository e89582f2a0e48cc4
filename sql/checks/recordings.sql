-- One row for each recording: whether it repeats or lacks a speaker or its frames, and how long it lasts.
with frameless as (
    select recording_id
    from stored_frame_stamps
    inner join stored_feature_sets using (feature_set)
    anti join (select distinct feature_set, recording_id from stored_frames) using (feature_set, recording_id)
    where not is_imported
)

select
    recording_id,
    count(*) as copies,
    min(seconds(duration)) as seconds,
    bool_or(recording_id not in (select stored_voices.recording_id from stored_voices))::integer as without_speaker,
    -- A very short recording has no whole frame.
    bool_or(seconds(duration) >= 1 and recording_id in (from frameless))::integer as without_frames
from stored_recordings
group by recording_id
