-- The transitions of the streams in `wanted_streams`.
select stream, transition_id, first_start_tick, boundary_tick, second_end_tick
from stored_transitions
inner join wanted_streams using (recording_id, audio_channel)
order by stream, boundary_tick, transition_id
