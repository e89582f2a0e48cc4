-- version: 2
-- key: experiment, path, line, severity, message
-- One row for each file that the latest run of an experiment skipped or repaired.
-- experiment: The experiment's name.
-- path: The file, relative to the corpus where it lies inside it.
-- line: The line in that file, where one is at fault.
-- severity: `error` where it was skipped, `warning` where it was repaired or flagged.
-- message: The cause and the remedy.
select experiment, path, line, severity, message, is_stale
from stored_run_problems
inner join experiment_runs using (run)
where is_latest
