-- version: 2
-- key: transition_id
-- One row for each transition: its groups at the triphone level.
select transition_id, first_triphone as start_key, second_triphone as end_key
from label_keys()
