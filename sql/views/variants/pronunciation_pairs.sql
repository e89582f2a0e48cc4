-- version: 2
-- key: stretch, pair_number
-- One row for each canonical phone with the phone said for it, and for each inserted phone.
-- recording: The recording, or the row's name in a table of transcriptions.
-- stretch: The number of the stretch of speech between pauses, or of the table's row.
-- pair_number: The pair's place in its stretch.
-- word_number: The word's place in its stretch.
-- word: The word, as the lexicon spells it.
-- canonical: The phone of the word's closest lexicon entry; NULL for an insertion.
-- surface: The phone said; NULL for a deletion.
-- change: `none`, `substitution`, `deletion` or `insertion`.
-- variant_class: The class of the rule that explains the change, or `unexplained`; NULL where nothing changed.
-- rule_line: That rule's line in the rule file.
-- prev_phone: The canonical phone before: `sil` at the stretch's edge, `spn` for a word that the lexicon lacks.
-- next_phone: The canonical phone after, likewise.
-- is_automatic: Whether an aligner chose the surface phones among the rules' own variants.
with placed as (
    select
        *,
        case when surface is null then coalesce(canonical, 'spn') else canonical end as symbol,
        coalesce(lag(symbol ignore nulls) over in_stretch, 'sil') as prev_phone,
        coalesce(lead(symbol ignore nulls) over in_stretch, 'sil') as next_phone
    from stored_pronunciation_pairs
    window in_stretch as (partition by stretch order by pair_number)
)

select
    recording,
    speaker,
    stretch,
    pair_number,
    word_number,
    word,
    canonical,
    surface,
    case
        when canonical is null then 'insertion'
        when surface is null then 'deletion'
        when canonical = surface then 'none'
        else 'substitution'
    end as change,
    case when change != 'none' then coalesce(variant_class, 'unexplained') end as variant_class,
    rule_line,
    prev_phone,
    next_phone,
    seconds(start_tick) as start_time,
    seconds(end_tick) as end_time,
    surface_source = 'automatic' as is_automatic,
    (select is_stale from result_status where result = 'variants') as is_stale
from placed
where coalesce(canonical, surface) is not null
