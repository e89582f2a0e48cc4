-- version: 2
-- key: prev_phone, canonical, next_phone, surface, variant_class
-- One row for each canonical phone between two neighbours, each thing that became of it there, and its class.
-- prev_phone: The canonical phone before.
-- canonical: The canonical phone.
-- next_phone: The canonical phone after.
-- surface: The phone said; NULL for a deletion.
-- variant_class: The class of the change, or `unexplained`; NULL where nothing changed.
-- rate: This row's share of the phone's tokens between these neighbours.
-- is_automatic: Whether an aligner chose the surface phones.
select
    prev_phone,
    canonical,
    next_phone,
    surface,
    variant_class,
    count(*) as n_tokens,
    count(*) / sum(count(*)) over (partition by prev_phone, canonical, next_phone) as rate,
    is_automatic,
    is_stale
from pronunciation_pairs
where canonical is not null
group by prev_phone, canonical, next_phone, surface, variant_class, is_automatic, is_stale
