-- version: 3
-- The base of `values_at` and `formants_at`: `point_frames`, with a token's corrections at its midpoint, and an error
-- for a channel that the warehouse lacks, or for a speaker who is none of a recording's several. An imported set that
-- is asked for by name is never corrected. `_corrected` maps each measure that is corrected at that point to its value.
create or replace macro corrected_points(spans, channel, proportions, feature_set := null, corrected := true) as table
with corrected_tokens as (
    select recording_id, speaker, start_tick + end_tick as twice_tick, map(list(measure), list(value)) as measures
    from applied_corrections
    inner join stored_phones using (phone_id)
    where corrected
    group by phone_id, recording_id, speaker, twice_tick
),

midpoints as (
    select *, round(twice_tick / 2e4) + unnest([-1, 0, 1]) as millisecond from corrected_tokens
),

points as (
    select
        *,
        (not _is_imported or feature_set is null) and _from <= _to as _is_correctable,
        -- A span's own middle may be half a millisecond off, if its times were rounded.
        case when _proportion = 0.5 then 10001 else 0 end as _twice_slack
    from point_frames(spans, channel, proportions, feature_set := feature_set)
    where require_channel(channel, feature_set) and case
        when
            _voice is null and _recording is not null and speaker is not null
            and speaker::varchar not in (select other.speaker from stored_intervals as other where other.speaker != '')
            then error(concat('"', recording, '" has no speaker "', speaker, '"; rename speakers after measuring'))
        else true
    end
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
    on _voice = midpoints.speaker and round(_time * 1e3) = midpoints.millisecond
    and case when _is_correctable then _recording end = midpoints.recording_id
    and round(_time * 2e7) - _twice_slack <= midpoints.twice_tick
    and round(_time * 2e7) + _twice_slack >= midpoints.twice_tick
