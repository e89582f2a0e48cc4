-- version: 1
-- key: phone_id
-- One row for each vowel token, with its formants at the midpoint. The normalisations take each speaker's scale from
-- the stressed tokens, or from all where stress is not marked.
-- f1: The first formant, in Hz.
-- f2: The second formant, in Hz.
-- f3: The third formant, in Hz.
-- f1_lobanov: F1 in deviations from the speaker's mean.
-- f2_lobanov: F2 in deviations from the speaker's mean.
-- f3_lobanov: F3 in deviations from the speaker's mean.
-- f1_nearey: ln F1, less the speaker's mean of ln F1, ln F2 and ln F3.
-- f2_nearey: ln F2, less the same mean.
-- f3_nearey: ln F3, less the same mean.
-- ipa: As in `tokens`.
-- broad_class: As in `tokens`.
-- stress: As in `tokens`.
-- is_stressed: As in `tokens`.
-- word_position: As in `tokens`.
-- speech_rate: As in `tokens`.
-- attributes: As in `tokens`.
with vowel_tokens as ( -- noqa: ST03
    select * from tokens where is_vowel
),

midpoints as ( -- noqa: ST03
    select *, _value1 as f1, _value2 as f2, _value3 as f3 from point_frames('vowel_tokens', 'f1', 0.5)
)

select
    recording, speaker, phone, ipa, broad_class, stress, is_stressed, prev_phone, next_phone, word, word_position,
    start_time, end_time, duration, speech_rate,
    f1, f2, f3, f1_lobanov, f2_lobanov, f3_lobanov, f1_nearey, f2_nearey, f3_nearey,
    attributes, is_pooled, phone_id, word_id
from normalise_vowels('midpoints')
