-- version: 1
-- key: feature_set
-- One row for each studied feature set: whether the views of coarticulation read what `coartic build --coarticulation`
-- stored. Where they do not, they read the frames, which gives the same figures more slowly.
-- is_current: Whether there are such copies, and they were made in the present `study_scope`.
select feature_set, is_current and exists (select 1 from stored_speaker_effects) as is_current
from study_copies
