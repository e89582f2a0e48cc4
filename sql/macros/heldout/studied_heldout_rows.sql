-- version: 2
-- The stored held-out errors of the feature sets in `sets`. They add up the default channels, so there are none while
-- `study_channels` is set.
create or replace macro studied_heldout_rows(sets) as table
select *
from stored_heldout_errors
semi join query_table(sets) using (feature_set)
anti join unshared_transitions using (transition_id)
where getvariable('study_channels') is null
