-- version: 1
-- Adds Lobanov and Nearey columns to `measured`, which names rows of `formants_at` for vowel tokens. A speaker's
-- scale comes from the pooled rows with all three formants, less the unstressed ones unless `stressed_only` is false.
create or replace macro normalise_vowels(measured, stressed_only := true) as table
with given as materialized (
    select columns(lambda name: not regexp_full_match(name, '(?i)f[123]_(lobanov|nearey)')) from query_table(measured)
),

scales as (
    select
        speaker,
        avg(f1) as f1_mean, nullif(stddev_samp(f1), 0) as f1_deviation,
        avg(f2) as f2_mean, nullif(stddev_samp(f2), 0) as f2_deviation,
        avg(f3) as f3_mean, nullif(stddev_samp(f3), 0) as f3_deviation,
        avg(ln(f1 * f2 * f3)) / 3 as log_mean
    from given
    where is_pooled and f1 > 0 and f2 > 0 and f3 > 0 and (is_stressed is not false or not stressed_only)
    group by all
)

select
    given.*,
    (f1 - f1_mean) / f1_deviation as f1_lobanov,
    (f2 - f2_mean) / f2_deviation as f2_lobanov,
    (f3 - f3_mean) / f3_deviation as f3_lobanov,
    case when f1 > 0 then ln(f1) end - log_mean as f1_nearey,
    case when f2 > 0 then ln(f2) end - log_mean as f2_nearey,
    case when f3 > 0 then ln(f3) end - log_mean as f3_nearey
from given
left join scales using (speaker)
