-- version: 1
-- key: transition_id
-- One row for each transition: its groups at the biphone level.
select
    transition_id,
    (first_phone, second_phone) as start_key,
    (first_phone, second_phone) as end_key
from stored_transitions
