-- version: 2
-- key: rule, condition, term
-- One row for each term in a condition of the table `vowel_rules`, with what it stands for in this corpus.
-- rule: The rule's number.
-- condition: `phone`, `prev_phone`, `next_phone`, `word`, `stress` or `syllable`.
-- term: One of the condition's alternatives, as written.
-- meanings: The phones, words or values that it stands for; NULL if none. `#` marks a phone across the word's edge.
with written as (
    select
        rule,
        unnest(['phone', 'prev_phone', 'next_phone', 'word', 'stress', 'syllable']) as condition,
        unnest([phone, prev_phone, next_phone, word, stress, syllable]) as alternatives
    from vowel_rules
),

terms as (
    select distinct rule, condition, unnest(regexp_extract_all(nfc_normalize(alternatives), '[^\s\pZ,]+')) as term
    from written
),

-- A label wins over another phone's IPA that is spelt like it.
sounds as (
    select
        phone, list_contains(features, 'vowel') as is_vowel, [phone] || features as own_names,
        list_filter([ipa, vowel_quality(ipa)], lambda name: name not in respelt) as symbols,
        reduced_ipa(ipa) as reduced
    from stored_phone_classes
    cross join (select coalesce(list(phone) filter (phone != ipa), []) as respelt from stored_phone_classes)
),

-- As in `tokens`, `AH0` and `ER0` have their own IPA.
reduced_sounds as (
    select phone, own_names || [reduced] as names
    from sounds
    semi join (select phone from stored_phones where stress = 0) using (phone)
    where reduced is not null
),

sides as (
    select unnest(['prev_phone', 'next_phone']) as condition
),

choices (condition, edge, meaning, names) as (
    select 'phone', '', phone, own_names || symbols from sounds where is_vowel
    union all
    select 'phone', '', phone || '0', names from reduced_sounds
    union all
    select condition, edge, edge || phone, names
    from (select phone, own_names || symbols as names from sounds union all from reduced_sounds) as neighbours, sides,
        (values (''), ('#')) as edges (edge)
    union all
    select condition, edge, '#' || gap, [gap]
    from sides, (values (''), ('#')) as edges (edge), (values ('sil'), ('spn')) as gaps (gap)
    union all
    select condition, '', 'spn', ['spn'] from sides
    union all
    values
    ('stress', '', '0', ['0', 'unstressed']), ('stress', '', 'stressed', ['stressed']),
    ('stress', '', '1', ['1', 'stressed']), ('stress', '', '2', ['2', 'stressed']),
    ('syllable', '', 'open', ['open']), ('syllable', '', 'closed', ['closed'])
),

meant as (
    select rule, condition, term, meaning
    from terms
    inner join choices using (condition)
    where
        starts_with(term, edge) and (
            term = edge
            or list_contains(names, term[length(edge) + 1:])
            or list_has_all(names, string_split(term[length(edge) + 1:], '+'))
        )
    union
    select rule, condition, term, folded_word(term)
    from terms
    semi join (select distinct word from stored_words) on folded_word(term) = folded_word(word)
    where condition = 'word'
)

select rule, condition, term, meanings
from terms
left join (select rule, condition, term, list_sort(list(meaning)) as meanings from meant group by all)
    using (rule, condition, term)
