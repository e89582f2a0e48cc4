-- version: 1
-- key: transition_id
-- One row for each transition: its groups at the triphone level.
select
    transition_id,
    (before_phone, first_phone, second_phone) as start_key,
    (first_phone, second_phone, after_phone) as end_key
from stored_transitions
