-- version: 1
-- The stored held-out errors that bear on the present study. They add up the default channels, so none does while
-- `study_channels` is set.
create or replace macro studied_heldout_rows() as table
select *
from stored_heldout_errors
semi join studied_channels using (feature_set)
anti join unshared_transitions using (transition_id)
where getvariable('study_channels') is null
