-- The file's tables and views, and if `$with_macros` its macros: listing those takes several times as long.
with entries as (
    select database_name, schema_name, table_name as name, 'table' as kind, comment, sql
    from duckdb_tables()
    union all
    select database_name, schema_name, view_name, 'view', comment, sql
    from duckdb_views()
    where not internal
    union all
    select database_name, schema_name, function_name, function_type, comment, macro_definition
    from duckdb_functions()
    where $with_macros and not internal
)

select lower(name) as name, kind, comment, sql
from entries
where database_name = current_database() and schema_name = 'main'
