-- version: 2
-- key: speaker, variant_class
-- One row for each speaker and class of variant, whether or not that speaker shows it.
-- variant_class: The class that the rule file names, or `unexplained`.
-- n_phones: The speaker's canonical phones.
-- n_differences: The speaker's differences of this class.
-- rate: Differences over canonical phones.
-- is_automatic: Whether an aligner chose the surface phones.
with totals as (
    select speaker, is_automatic, is_stale, count(canonical) as n_phones
    from pronunciation_pairs
    group by all
),

counts as (
    select speaker, variant_class, count(*) as n_found
    from pronunciation_pairs
    group by all
)

select
    speaker,
    variant_class,
    n_phones,
    coalesce(n_found, 0) as n_differences,
    n_differences / n_phones as rate,
    is_automatic,
    is_stale
from totals
cross join (select variant_class from variants_by_class)
left join counts using (speaker, variant_class)
