-- version: 4
-- Numbers the groups of a level. `keys` names a table, view or CTE with a row for each transition: `transition_id`,
-- `start_key` and `end_key`, of any types, and `feature_set` if the keys differ between feature sets.
create or replace macro level_groups(keys, with_unshared := false) as table
with numbered as (
    select
        *,
        (dense_rank() over (order by start_key))::integer as start_group,
        (dense_rank() over (order by end_key))::integer as end_group
    from (
        select * from query_table(keys)
        union all by name
        select null::varchar as feature_set where false
    )
)

select sets.feature_set, transition_id, transitions.speaker, start_key, end_key, start_group, end_group
from numbered
inner join stored_transitions as transitions using (transition_id)
anti join excluded_transitions using (transition_id)
anti join (from unshared_transitions where not with_unshared) using (transition_id)
inner join studied_sets as sets on coalesce(numbered.feature_set = sets.feature_set, true)
where transitions.is_pooled
