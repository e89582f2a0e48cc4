-- The views and macros, with their versions.
select name, kind, version, description
from view_catalogue
where is_current
order by kind desc, name
