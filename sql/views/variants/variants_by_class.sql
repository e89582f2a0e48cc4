-- version: 2
-- key: variant_class
-- One row for each class of variant that occurs, and one for the differences that no rule explains.
-- variant_class: The class that the rule file names, or `unexplained`.
-- n_differences: Differences of this class.
-- share_of_differences: Their share of all differences.
-- rate: Their number over all canonical phones.
-- is_automatic: Whether an aligner chose the surface phones.
select
    variant_class,
    count(*) as n_differences,
    count(*) / sum(count(*)) over () as share_of_differences,
    count(*) / (select count(canonical) from pronunciation_pairs) as rate,
    is_automatic,
    is_stale
from pronunciation_pairs
where variant_class is not null
group by variant_class, is_automatic, is_stale
