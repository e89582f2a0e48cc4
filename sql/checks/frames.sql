-- Frames 0 to n - 1, each once, are told by their count, range, sum and sum of squares, with no sort.
with streams as (
    select
        feature_set,
        recording_id,
        count(*)::hugeint as n,
        min(frame) = 0 and max(frame) = n - 1 and 2 * sum(frame) = n * (n - 1)
        and 6 * sum(frame::bigint * frame) = n * (n - 1) * (2 * n - 1) as is_complete,
        min(len(channels)) as narrowest,
        max(len(channels)) as widest,
        count(*) filter (not isfinite(list_sum(channels))) as not_finite
    from stored_frames
    group by feature_set, recording_id, audio_channel
),

widths as (
    select feature_set, count(*) as width
    from stored_channels
    group by feature_set
)

select
    recording_id,
    count(*) filter (not is_complete) as misnumbered,
    count(*) filter (duration is null) as without_recording,
    count(*) filter (narrowest is distinct from width or widest != width) as wrong_width,
    sum(not_finite)::bigint as not_finite
from streams
left join widths using (feature_set)
left join stored_recordings using (recording_id)
group by recording_id
