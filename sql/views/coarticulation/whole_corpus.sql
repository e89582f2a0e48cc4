-- version: 1
-- key: phone_id
-- One row for each token, all in one group: what `coarticulation_by` takes to study the whole corpus.
select phone_id, true as group_key
from stored_phones
