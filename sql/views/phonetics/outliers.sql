-- version: 1
-- key: phone_id, measure
-- One row for each token and measure that suggests a tracking or alignment error. A token is compared with at least 10
-- of its speaker, phone and stress. Leave them out with `anti join outliers using (phone_id)`.
-- measure: `duration`, or at a vowel's midpoint `f0`, `f1` or `f2`.
-- value: The token's value, in seconds or Hz; NULL where it is undefined and at least 80% of its group's are not.
-- expected: The median of its group.
-- score: Robust deviations of its logarithm from the group's median. Tokens beyond 3.5 either way are listed.
with speech as materialized (
    select recording, speaker, phone, is_vowel, is_stressed, word, start_time, end_time, duration, phone_id
    from tokens
),

vowel_tokens as ( -- noqa: ST03
    select * from speech where is_vowel
),

measures as materialized (
    select speaker, phone, is_stressed, phone_id, 'duration' as measure, ln(duration) as level
    from speech
    union all
    select speaker, phone, is_stressed, phone_id, 'f0', case when _value1 > 0 then ln(_value1) end
    from point_frames('vowel_tokens', 'f0', 0.5)
    union all
    select
        speaker, phone, is_stressed, phone_id, unnest(['f1', 'f2']),
        unnest([case when _value1 > 0 then ln(_value1) end, case when _value2 > 0 then ln(_value2) end])
    from point_frames('vowel_tokens', 'f1', 0.5)
),

-- Durations on a 10 ms grid may have no spread at all, so the deviation has a floor.
norms as (
    select
        speaker, phone, is_stressed, measure,
        median(level) as centre,
        greatest(1.4826 * mad(level), case when measure = 'duration' then 0.2 else 0.05 end) as deviation,
        count(level) / count(*) as defined_share
    from measures
    group by speaker, phone, is_stressed, measure
    having count(level) >= 10
),

flagged as (
    select phone_id, measures.measure, level, centre, (level - centre) / deviation as score
    from measures
    inner join norms
        on measures.speaker = norms.speaker and measures.phone = norms.phone and measures.measure = norms.measure
        and measures.is_stressed is not distinct from norms.is_stressed
    where coalesce(abs(level - centre) > 3.5 * deviation, defined_share >= 0.8)
)

select
    recording, speaker, phone, word, start_time, end_time,
    measure, exp(level) as value, exp(centre) as expected, score, phone_id
from flagged
left join speech using (phone_id)
