-- version: 3
-- The base of `values_at` and `formants_at`: `point_frames`, with a token's corrections at its midpoint, and an error
-- for a channel that the warehouse lacks. An imported set that is asked for by name is never corrected.
-- `_corrected` maps each measure that is corrected at that point to its value.
create or replace macro corrected_points(spans, channel, proportions, feature_set := null, corrected := true) as table
with corrected_tokens as (
    select recording_id, speaker, start_tick + end_tick as twice_tick, map(list(measure), list(value)) as measures
    from applied_corrections
    inner join stored_phones using (phone_id)
    where corrected
    group by phone_id, recording_id, speaker, twice_tick
),

-- A span whose speaker is not the recording's, as after renaming, gets the one correction at its time.
midpoints as (
    from corrected_tokens
    union all by name
    select recording_id, twice_tick, any_value(measures) as measures
    from corrected_tokens
    group by recording_id, twice_tick
    having count(*) = 1
),

points as (
    select *, (not _is_imported or feature_set is null) and _audio is not null as _is_correctable
    from point_frames(spans, channel, proportions, feature_set := feature_set)
    where require_channel(channel, feature_set)
)

select
    points.* replace (
        corrected_value(midpoints.measures, channel, _value1) as _value1,
        corrected_value(midpoints.measures, replace(channel, '1', '2'), _value2) as _value2,
        corrected_value(midpoints.measures, replace(channel, '1', '3'), _value3) as _value3
    ),
    midpoints.measures as _corrected
from points
left join midpoints
    on _voice is not distinct from midpoints.speaker and round(_time * 2e7) = midpoints.twice_tick
    and case when _is_correctable then _recording end = midpoints.recording_id
