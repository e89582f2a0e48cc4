-- version: 2
-- key: word, canonical, surface, variant_classes
-- One row for each word, base form, way in which it was said, and set of classes that explains that way.
-- word: The word, as the lexicon spells it.
-- canonical: The phones of the closest lexicon entry.
-- surface: The phones said.
-- variant_classes: The classes of the differences, `unexplained` among them.
-- rate: This row's share of the word's tokens.
-- is_automatic: Whether an aligner chose the surface phones.
with tokens as (
    select
        word,
        is_automatic,
        is_stale,
        string_agg(canonical, ' ' order by pair_number) as canonical,
        coalesce(string_agg(surface, ' ' order by pair_number), '') as surface,
        list_sort(list_distinct(list(variant_class))) as variant_classes
    from pronunciation_pairs
    group by stretch, word_number, word, is_automatic, is_stale
)

select
    word,
    canonical,
    surface,
    variant_classes,
    count(*) as n_tokens,
    count(*) / sum(count(*)) over (partition by word) as rate,
    is_automatic,
    is_stale
from tokens
group by word, canonical, surface, variant_classes, is_automatic, is_stale
