-- One row for each recording: whether its words repeat, overlap, or run past its end.
with sequenced as (
    select
        *,
        count(*) over (partition by word_id) as copies,
        lag(end_tick, 1, 0) over (partition by recording_id, speaker order by start_tick) as previous_end
    from stored_words
)

select
    recording_id,
    max(copies) as copies,
    count(*) filter (duration is null) as without_recording,
    count(*) filter (end_tick <= start_tick or start_tick < previous_end or end_tick > duration) as out_of_order
from sequenced
left join stored_recordings using (recording_id)
group by recording_id
