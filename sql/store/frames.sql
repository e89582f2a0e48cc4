-- The frames of `wanted_streams` that lie in a range of rows.
select stream, frame, channels
from stored_frames
inner join wanted_streams using (recording_id, audio_channel)
where feature_set = $feature_set and stored_frames.rowid between $first_row and $last_row
