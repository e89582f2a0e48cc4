-- version: 2
-- key:
-- One row: how far the surface phones are from the canonical ones, and how much of that the rules explain.
-- surface_source: `table`, `tier`, or `automatic`, where the rules explain nearly all because they made the choices.
-- n_words: Word tokens compared.
-- n_unknown_words: Word tokens left out because the lexicon lacks them.
-- n_phones: Canonical phones compared.
-- n_differences: Substitutions, deletions and insertions.
-- n_explained: Differences that a rule explains.
-- share_explained: Explained differences over all differences.
-- share_of_phones: Explained differences over canonical phones.
select
    surface_source,
    count(distinct [stretch, word_number]) filter (coalesce(canonical, surface) is not null) as n_words,
    count(*) filter (coalesce(canonical, surface) is null) as n_unknown_words,
    count(canonical) as n_phones,
    count(*) filter (canonical is distinct from surface) as n_differences,
    count(variant_class) as n_explained,
    n_explained / nullif(n_differences, 0) as share_explained,
    n_explained / nullif(n_phones, 0) as share_of_phones,
    (select is_stale from result_status where result = 'variants') as is_stale
from stored_pronunciation_pairs
group by surface_source
