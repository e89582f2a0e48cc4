-- version: 2
-- key: transition_id
-- One row for each transition: its groups at the monophone level.
select transition_id, first_phone as start_key, second_phone as end_key
from label_keys()
