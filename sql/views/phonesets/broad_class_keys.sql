-- version: 1
-- key: transition_id
-- One row for each transition: the keys of the `broad_class` level.
-- start_key: Both phones' classes.
-- end_key: The same.
select transition_id, firsts.broad_class || ' ' || seconds.broad_class as start_key, start_key as end_key
from stored_transitions
inner join context_classes as firsts on first_phone = firsts.phone
inner join context_classes as seconds on second_phone = seconds.phone
