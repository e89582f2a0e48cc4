-- version: 1
-- key: feature_set, recording, audio_channel, frame
-- One row for each frame, with its raw values as a list.
-- channels: A value for each channel, NULL where undefined.
select
    feature_set,
    recording,
    audio_channel,
    frame,
    seconds(first_tick + frame * step_ticks) as time,
    channels
from stored_frames
inner join stored_recordings using (recording_id)
inner join stored_feature_sets using (feature_set)
