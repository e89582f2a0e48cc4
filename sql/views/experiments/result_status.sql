-- version: 1
-- key: result
-- One row for each experiment's latest run, and one for the comparison of pronunciations: whether it still follows
-- from its inputs.
-- result: The experiment's name, or `variants`.
-- stale_because: What has changed; NULL unless it is stale.
-- command_line: The command that makes it again; NULL where its inputs were not recorded.
with results as (
    select experiment as result, run
    from experiment_runs
    where is_latest
    union all
    select 'variants' as result, null as run
    where exists (select 1 from stored_pronunciation_pairs)
)

select
    result,
    case when command is not null then stale_because is not null end as is_stale,
    stale_because,
    command_line
from results
left join stored_result_inputs as inputs on results.run is not distinct from inputs.run
