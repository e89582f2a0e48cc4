-- version: 4
-- key: phone_id
-- One row for each speech phone, with all that a study groups by. Excluded tokens are left out.
-- ipa: The phone in IPA. ARPAbet's unstressed `AH0` is `ə`, and `ER0` is `ɚ`.
-- broad_class: Such as `vowel`, `diphthong`, `stop` or `nasal`; NULL for a phone that the phone set lacks.
-- is_vowel: Whether it is a vowel or a diphthong.
-- stress: ARPAbet stress: 0, 1 or 2.
-- is_stressed: Whether a vowel has primary or secondary stress; NULL for consonants, and where the labels do not say.
-- word_position: `initial`, `medial`, `final` or `single`, from the word tier or else from marks such as `t_B`.
-- phone_in_word: The phone's place in its word, from 1.
-- word_phones: Number of phones in its word.
-- speech_rate: Vowels a second, between the pauses on either side.
-- attributes: The speaker's row of the attribute table, as text: `attributes['age']`.
with classes as (
    select
        phone,
        ipa,
        broad_class,
        case when broad_class is not null then list_contains(features, 'vowel') end as is_vowel
    from stored_phone_classes
),

speech as not materialized (
    select *
    from stored_phones
    left join classes using (phone)
    where kind = 'speech'
),

-- Unknown speech with no label is what nobody labelled.
words as (
    select word_id, list(start_tick) as starts, bool_and(kind = 'speech') as is_whole
    from stored_phones
    where word_id is not null and (kind = 'speech' or (kind = 'unknown' and label = ''))
    group by all
),

blanks as (
    select distinct recording_id, speaker, stretch
    from stored_phones
    where kind = 'unknown' and label = '' and word_id is null
),

rates as (
    select
        recording_id, speaker, stretch,
        case
            when bool_and(is_whole is not false and blanks.stretch is null)
                then sum(is_vowel::integer) / seconds(sum(end_tick - start_tick))
        end as speech_rate
    from speech
    left join words using (word_id)
    left join blanks using (recording_id, speaker, stretch)
    group by all
)

select
    recording,
    speech.speaker,
    phone,
    coalesce(case when stress = 0 then reduced_ipa(speech.ipa) end, speech.ipa) as ipa,
    broad_class,
    is_vowel,
    stress,
    is_stressed,
    prev_phone,
    next_phone,
    word,
    case when is_whole then list_position(list_sort(starts), speech.start_tick) end as phone_in_word,
    case when is_whole then len(starts) end as word_phones,
    case
        when len(starts) = 1 then 'single'
        when speech.start_tick = list_min(starts) then 'initial'
        when speech.start_tick = list_max(starts) then 'final'
        when starts is not null then 'medial'
        else map {'B': 'initial', 'I': 'medial', 'E': 'final', 'S': 'single'}[speech.word_position]
    end as word_position,
    seconds(speech.start_tick) as start_time,
    seconds(speech.end_tick) as end_time,
    seconds(speech.end_tick - speech.start_tick) as duration,
    speech_rate,
    attributes,
    is_pooled,
    phone_id,
    word_id,
    syllable_id, syllable_part, syllable_in_word, word_syllables,
    phrase_id, phrase_position, syllable_in_phrase, phrase_syllables, word_in_phrase, phrase_words, articulation_rate,
    prev_word, next_word, word_count, word_frequency, is_function_word, is_filler
from speech
left join rates using (recording_id, speaker, stretch)
left join vowel_stresses() using (phone_id)
left join stored_recordings using (recording_id)
left join stored_speakers using (speaker)
left join words using (word_id)
left join stored_words using (word_id)
left join stored_places using (phone_id)
left join word_contexts using (word_id)
anti join excluded_tokens using (phone_id)
