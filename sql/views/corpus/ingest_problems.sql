-- version: 2
-- key: path, line, severity, message
-- One row for each thing that a build skipped or repaired.
-- path: The file, relative to the corpus.
-- line: The line, where one is to blame.
-- severity: `error` if it was skipped, `warning` if it was repaired or flagged.
-- message: The cause and the remedy.
select distinct path, line, severity, message
from stored_problems
