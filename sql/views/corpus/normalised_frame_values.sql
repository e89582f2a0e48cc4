-- version: 1
-- key: feature_set, phone_id, frame, channel
-- One row for each labelled interval, frame inside it and channel, normalised for the interval's speaker.
-- value: Deviations from the speaker's mean, NULL where undefined.
select
    feature_set,
    recording,
    speaker,
    phone,
    frame,
    time,
    channel,
    (channels[channel_number] - mean) / deviation as value,
    phone_id
from phone_frames
inner join speaker_scales using (feature_set, speaker)
inner join stored_channels using (feature_set, channel_number)
