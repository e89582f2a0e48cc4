-- The speech phones of the streams in `wanted_streams`, each cut into three states: by its state alignment where it
-- has one, else in thirds. Of five states, the outer pairs are the first and the last.
with state_starts as (
    select phone_id, list_sort(list(start_tick)) as starts, (count(*) + 1) // 3 as outer_states
    from stored_states
    where recording_id in (select wanted_streams.recording_id from wanted_streams)
    group by phone_id
    having count(*) >= 3
)

select
    stream,
    phone_id,
    speaker,
    phone,
    is_pooled::tinyint as is_pooled,
    dense_rank() over (order by stream, speaker, is_pooled) as part,
    start_tick,
    coalesce(starts[outer_states + 1], start_tick + (end_tick - start_tick + 2) // 3) as middle_state_tick,
    coalesce(starts[-outer_states], start_tick + (2 * (end_tick - start_tick) + 2) // 3) as last_state_tick,
    end_tick
from stored_phones
inner join wanted_streams using (recording_id, audio_channel)
left join state_starts using (phone_id)
where kind = 'speech'
order by part, start_tick
