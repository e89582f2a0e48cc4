-- version: 1
-- key: name, version
-- One row for each version of each view and macro that this warehouse has applied.
-- name: Its name.
-- kind: `view` or `macro`.
-- version: The definition's version.
-- is_current: Whether this version is the one in force.
-- description: Its grain, or what it computes.
-- release: The release of coartic that applied it.
-- checksum: SHA-256 of the SQL, without comments and layout.
-- definition: The definition's text.
select name, kind, version, is_current, description, release, checksum, definition
from stored_definitions
