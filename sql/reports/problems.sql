-- What the build skipped or repaired.
select severity, path, line, message
from ingest_problems
order by all
