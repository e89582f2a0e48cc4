-- One row for each interval of the stored tiers. `place` orders a speaker's tiers in a TextGrid.
select recording_id, speaker, 1 as place, 'words' as tier, start_tick, end_tick, word as label
from stored_words
union all
select recording_id, speaker, 2, 'phones', start_tick, end_tick, label
from stored_phones
union all
select states.recording_id, speaker, 3, 'states', states.start_tick, states.end_tick, state::varchar
from stored_states as states
inner join stored_phones using (phone_id)
union all
select recording_id, speaker, 4, tier, start_tick, end_tick, label
from stored_intervals
