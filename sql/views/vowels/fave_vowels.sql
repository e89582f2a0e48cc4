-- version: 2
-- key: phone_id
-- One row for each vowel token, as in `vowels`, but measured and normalised at FAVE's measurement point. A value
-- corrected at the midpoint stands here too for a steady vowel. In a gliding one, a move of over 5% makes it NULL.
-- point: The rule that placed it: `third`, `f1_peak`, `before_f1_peak` or `onset`.
-- time: The measurement point, in seconds from the start of the recording.
-- f1: As in `vowels`.
-- f2: As in `vowels`.
-- f3: As in `vowels`.
-- f1_lobanov: As in `vowels`.
-- f2_lobanov: As in `vowels`.
-- f3_lobanov: As in `vowels`.
-- f1_nearey: As in `vowels`.
-- f2_nearey: As in `vowels`.
-- f3_nearey: As in `vowels`.
-- vowel_class: As in `vowels`.
-- f0: As in `vowels`.
-- b1: As in `vowels`.
-- b2: As in `vowels`.
-- b3: As in `vowels`.
-- quality: As in `vowels`.
-- is_corrected: As in `vowels`.
-- f0_raw: As in `vowels`.
-- f1_raw: As in `vowels`.
-- f2_raw: As in `vowels`.
-- f3_raw: As in `vowels`.
-- b1_raw: As in `vowels`.
-- b2_raw: As in `vowels`.
-- b3_raw: As in `vowels`.
-- ipa: As in `tokens`.
-- broad_class: As in `tokens`.
-- stress: As in `tokens`.
-- is_stressed: As in `tokens`.
-- word_position: As in `tokens`.
-- speech_rate: As in `tokens`.
-- attributes: As in `tokens`.
with vowel_tokens as materialized (
    select * from tokens where is_vowel
),

points as ( -- noqa: ST03
    select * from vowel_tokens inner join fave_points('vowel_tokens') using (phone_id)
),

_typed as ( -- noqa: ST03
    select
        token_corrections.*, recording, speaker, start_time, end_time,
        point = 'third' and broad_class != 'diphthong' as is_steady
    from token_corrections
    inner join points using (phone_id)
),

made as ( -- noqa: ST03
    select
        phone_id, f0,
        fave_correction(fave_f1, f1, _value1, is_steady) as f1,
        fave_correction(fave_f2, f2, _value2, is_steady) as f2,
        fave_correction(fave_f3, f3, _value3, is_steady) as f3,
        case when is_steady then b1 end as b1,
        case when is_steady then b2 end as b2,
        case when is_steady then b3 end as b3
    from point_frames('_typed', 'f1', 0.5)
),

measured as ( -- noqa: ST03
    select * from measure_vowels('points', corrected := 'made')
)

select
    recording, speaker, phone, ipa, broad_class, stress, is_stressed, prev_phone, next_phone, word, word_position,
    start_time, end_time, duration, speech_rate,
    f1, f2, f3, f1_lobanov, f2_lobanov, f3_lobanov, f1_nearey, f2_nearey, f3_nearey,
    attributes, is_pooled, phone_id, word_id,
    vowel_class, f0, b1, b2, b3, quality, is_corrected, f0_raw, f1_raw, f2_raw, f3_raw, b1_raw, b2_raw, b3_raw,
    syllable_id, syllable_in_word, word_syllables, phrase_id, phrase_position, syllable_in_phrase, phrase_syllables,
    word_in_phrase, phrase_words, articulation_rate, prev_word, next_word, word_count, word_frequency,
    is_function_word, is_filler, point, start_time + proportion * duration as time
from normalise_vowels('measured')
