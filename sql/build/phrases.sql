-- Numbers the speech phones, and groups them into phrases, words, and the chunks that are divided into syllables.
create temp table spoken as
with marked_syllables as (
    select
        recording_id, coalesce(intervals.speaker, only_speaker) as speaker, start_tick,
        max(end_tick) as marked_end
    from stored_intervals as intervals
    inner join (
        select recording_id, if(count(distinct speaker) = 1, min(speaker), null) as only_speaker
        from stored_voices
        group by all
    ) as voices using (recording_id)
    where regexp_full_match(lower(tier), 'syll?s?|syll?ab(le|e)s?|silben?|s[ií]labas?|sillab[ae]|syllalign|mas')
    group by all
),

partly_labelled_words as (
    select word_id from stored_phones where kind = 'unknown' and label = '' and word_id is not null
),

-- Where most words are, the few whole ones, such as "a", are no sample of the speaker's syllables.
partly_labelled_speakers as (
    select speaker
    from stored_phones
    where kind = 'speech' and word_id is not null
    group by speaker
    having avg((word_id in (from partly_labelled_words))::integer) > 0.5
),

partly_labelled_voices as (
    select distinct recording_id, speaker from stored_phones where kind = 'unknown' and label = '' and word_id is null
),

sounds as (
    select
        stored_phones.*,
        if((stored_phones.start_tick + end_tick) // 2 < marked_end, marked.start_tick, null) as marked_start
    from stored_phones
    asof left join marked_syllables as marked
        on
            stored_phones.recording_id = marked.recording_id and stored_phones.speaker = marked.speaker
            and (stored_phones.start_tick + stored_phones.end_tick) // 2 >= marked.start_tick
    where kind != 'pause'
),

neighbours as (
    select
        *,
        row_number() over corpus as place,
        recording_id = lag(recording_id) over corpus and speaker = lag(speaker) over corpus
        and audio_channel = lag(audio_channel) over corpus as is_same_voice,
        if(is_same_voice, start_tick - lag(end_tick) over corpus, null) as gap,
        -- Within a word, a silence may be the closure of a long stop.
        coalesce(seconds(gap) < if(word_id = lag(word_id) over corpus, 0.5, 0.15), false) as is_joined,
        lag(kind, 1, '') over corpus = 'unknown' as is_after_noise,
        lead(kind, 1, '') over corpus = 'unknown' as is_before_noise,
        lag(label) over corpus as label_before,
        lead(label) over corpus as label_after,
        word_id is not null or word_position is not null as is_in_word,
        gap is null or word_id is distinct from lag(word_id) over corpus
        or (word_id is null and coalesce(word_position in ('B', 'S'), false)) as starts_word,
        marked_start is distinct from lag(marked_start) over corpus as changes_mark
    from sounds
    window corpus as (order by recording_id, speaker, audio_channel, start_tick)
),

starts as (
    select
        *,
        not is_joined or is_after_noise as starts_phrase,
        starts_phrase or changes_mark
        or (marked_start is null and (starts_word or (gap > 0 and not is_in_word))) as starts_chunk,
        sum(starts_word::integer) over so_far as word_number,
        sum(coalesce(gap, 0)) over so_far as silence_so_far,
        is_joined and is_after_noise as follows_noise,
        lead(is_joined, 1, false) over so_far and is_before_noise as precedes_noise
    from neighbours
    window so_far as (order by place rows unbounded preceding)
)

select
    row_number() over so_far - 1 as number,
    sum(starts_phrase::integer) over so_far::integer as phrase_number,
    sum(starts_chunk::integer) over so_far::integer as chunk_number,
    if(is_in_word, word_number, null)::integer as word_number,
    case when marked_start is not null then 'syllable' when is_in_word then 'word' else 'run' end as chunk_kind,
    broad_class is not null and (word_id is null or word_id not in (from partly_labelled_words))
    and speaker not in (from partly_labelled_speakers)
    and (recording_id, speaker) not in (select (recording_id, speaker) from partly_labelled_voices) as is_known,
    (follows_noise and label_before = '') or (precedes_noise and label_after = '') as meets_blank,
    recording_id, speaker, audio_channel, start_tick, end_tick, phone_id, word_id, phone, stress, is_pooled,
    gap, silence_so_far::bigint as silence_so_far, starts_phrase, starts_chunk, follows_noise, precedes_noise
from starts
left join stored_phone_classes using (phone)
where kind = 'speech'
window so_far as (order by place rows unbounded preceding)
