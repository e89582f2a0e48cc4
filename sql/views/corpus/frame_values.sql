-- version: 1
-- key: feature_set, recording, audio_channel, frame, channel
-- One row for each frame and channel.
-- value: The raw value, NULL where undefined.
select feature_set, recording, audio_channel, frame, time, channel, channels[channel_number] as value
from frames
inner join stored_channels using (feature_set)
