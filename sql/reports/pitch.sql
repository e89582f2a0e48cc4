-- Each speaker's F0 in speech: percentiles in Hz, and their range in semitones. Needs the feature set f0.
with speech as ( -- noqa: ST03
    select * from tokens where is_pooled
),

speakers as (
    select speaker, count(value) / count(*) as voiced_share, quantile_cont(value, [0.05, 0.5, 0.95]) as levels
    from values_within('speech', 'f0')
    group by all
)

select
    speaker, voiced_share, levels[1] as p5, levels[2] as median, levels[3] as p95,
    semitones(levels[3], reference := levels[1]) as range_semitones
from speakers
order by speaker
