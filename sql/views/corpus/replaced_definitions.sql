-- version: 1
-- key: name, restored_at
-- One row for each time that coartic restored a view or macro of its own in place of yours.
-- name: The name of the view or macro.
-- restored_at: When it was restored.
-- definition: Your SQL. Give it a name of your own to go on using it.
select name, restored_at, definition
from stored_replacements
