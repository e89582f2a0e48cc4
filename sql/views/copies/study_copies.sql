-- version: 1
-- key: feature_set
-- One row for each studied feature set: whether the stored copies of its errors serve. Where they do not, the views
-- work the errors out as they are read, which gives the same figures more slowly.
-- is_current: Whether the copies were made in the present `study_scope`.
-- made_from: A digest of the build, the clusterings and the definitions that they were made from.
-- versions: The versions of those definitions.
select
    feature_set,
    coalesce(is_plain and made.n_grids = now.n_grids and made.exclusions = now.exclusions, false) as is_current,
    made_from,
    versions
from studied_sets
cross join study_scope as now
left join stored_copies as made using (feature_set)
