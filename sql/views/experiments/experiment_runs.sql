-- version: 2
-- key: run
-- One row for each run of an experiment.
-- run: The run's number.
-- experiment: The experiment's name.
-- settings: The corpus and options that it ran with.
-- metrics: The columns of `error_rates` that `experiment_scores` shows for it.
-- release: The release of coartic that ran it.
-- run_at: When it was stored.
-- is_latest: Whether it is the experiment's latest run, which the other experiment views show.
select
    run,
    experiment,
    settings,
    metrics,
    release,
    run_at,
    run = max(run) over (partition by experiment) as is_latest,
    case when command is not null then stale_because is not null end as is_stale
from stored_experiment_runs
left join stored_result_inputs using (run)
