-- Where each stream of a feature set lies among the rows of `stored_frames`, and whether it has every frame.
select
    recording_id,
    audio_channel,
    min(rowid) as first_row,
    max(rowid) as last_row,
    count(*) as n_frames,
    sum(frame) = n_frames * (n_frames - 1) // 2 as is_whole
from stored_frames
where feature_set = $feature_set and coalesce(recording_id = $recording_id, true)
group by recording_id, audio_channel
order by first_row
