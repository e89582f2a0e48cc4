-- version: 1
-- key: phone_id, state
-- One row for each HMM state of a phone, where the labels or the aligner give states.
-- state: The state's number within its phone, from 0.
select
    recording,
    speaker,
    phone,
    state,
    seconds(states.start_tick) as start_time,
    seconds(states.end_tick) as end_time,
    phone_id
from stored_states as states
inner join stored_recordings using (recording_id)
inner join stored_phones using (phone_id)
