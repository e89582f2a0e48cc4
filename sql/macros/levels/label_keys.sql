-- version: 1
-- One row for each transition, with its keys at the levels that its labels alone decide.
create or replace macro label_keys() as table
select
    transition_id, speaker, is_pooled,
    (before_phone, first_phone, second_phone) as first_triphone,
    (first_phone, second_phone, after_phone) as second_triphone,
    (first_phone, second_phone) as diphone,
    first_phone,
    second_phone
from stored_transitions
