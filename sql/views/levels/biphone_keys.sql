-- version: 2
-- key: transition_id
-- One row for each transition: its groups at the biphone level.
select transition_id, diphone as start_key, diphone as end_key
from label_keys()
