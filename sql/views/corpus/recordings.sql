-- version: 1
-- One row for each recording.
-- audio_path: The audio file, relative to the corpus where it lies inside it.
-- sample_rate: The file's own rate in Hz.
-- audio_channels: Number of audio channels.
-- speaker_rule: How its speakers were decided.
select
    recording,
    seconds(duration) as duration,
    audio_path,
    sample_rate,
    audio_channels,
    speaker_rule,
    recording_id
from stored_recordings
