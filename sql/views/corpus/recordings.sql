-- version: 2
-- key: recording
-- One row for each recording.
-- audio_path: The audio file, relative to the corpus where it lies inside it.
-- sample_rate: The file's own rate in Hz.
-- audio_channels: Number of audio channels.
-- speaker_rule: How its speakers were decided.
-- split: The corpus's own training or test set that it belongs to, which an experiment's `--test` can name.
select
    recording,
    seconds(duration) as duration,
    audio_path,
    sample_rate,
    audio_channels,
    speaker_rule,
    recording_id,
    split
from stored_recordings
left join stored_splits using (recording_id)
