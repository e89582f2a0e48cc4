-- version: 1
-- key: speaker
-- One row for each speaker, once `f0` or `formants` is built: the ranges that were searched.
-- pitch_floor: The lowest F0, in Hz.
-- pitch_ceiling: The highest F0, in Hz.
-- formant_ceiling: The top of the range that holds five formants, in Hz; adapted only where `formants` is built.
select speaker, pitch_floor, pitch_ceiling, formant_ceiling
from stored_speaker_ranges
