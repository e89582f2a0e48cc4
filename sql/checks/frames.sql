-- One row for each recording: whether its frames are all there, each once, and whole.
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
),

-- A stamp records what a recording's frames were made from. Views join it, so a second one would double their rows.
stamps as (
    select feature_set, recording_id, count(*) as n_stamps
    from stored_frame_stamps
    group by feature_set, recording_id
)

select
    recording_id,
    count(*) filter (not is_complete) as misnumbered,
    count(*) filter (duration is null) as without_recording,
    count(*) filter (narrowest is distinct from width or widest != width) as wrong_width,
    sum(not_finite)::bigint as not_finite,
    count(*) filter (n_stamps is distinct from 1) as not_stamped_once
from streams
left join widths using (feature_set)
left join stamps using (feature_set, recording_id)
left join stored_recordings using (recording_id)
group by recording_id
