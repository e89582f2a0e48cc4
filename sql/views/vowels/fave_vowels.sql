-- version: 2
-- key: phone_id
-- One row for each vowel token, as in `vowels`, but measured and normalised at FAVE's measurement point. A value
-- corrected at the midpoint stands here too for a steady vowel. For a gliding one it is NULL until corrected here.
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

made as ( -- noqa: ST03
    select
        phone_id,
        case when point = 'third' and broad_class != 'diphthong' then 1 else 'nan'::double end as if_steady,
        typed.f0 * if_steady as f0,
        coalesce(fave_f1, typed.f1 * if_steady) as f1,
        coalesce(fave_f2, typed.f2 * if_steady) as f2,
        coalesce(fave_f3, typed.f3 * if_steady) as f3,
        typed.b1 * if_steady as b1,
        typed.b2 * if_steady as b2,
        typed.b3 * if_steady as b3
    from token_corrections as typed
    inner join points using (phone_id)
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
