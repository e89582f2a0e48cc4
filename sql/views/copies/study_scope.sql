-- version: 1
-- key:
-- One row: all that bears on the study's errors and can change without coartic, as by a query or a correction.
-- n_grids: Number of different frame timings among the studied feature sets; see `unshared_transitions`.
-- exclusions: The sum of the excluded tokens' ids.
-- is_plain: Whether the default channels are studied, and no view of another's stands in the place of coartic's.
select
    (
        select count(*)
        from (select distinct first_tick, step_ticks from stored_feature_sets natural join studied_sets)
    ) as n_grids,
    (select coalesce(sum(phone_id), 0)::varchar from excluded_tokens) as exclusions,
    getvariable('study_channels') is null and not exists (
        select 1 from duckdb_views()
        where (temporary and starts_with(view_name, 'stored_'))
            or (comment is null and view_name in (select name from stored_definitions where is_current))
    ) as is_plain
