-- A digest of each view and macro of ours, as one release of DuckDB prints it after reading it from the file.
create table stored_prints (
    name varchar not null,
    duckdb_version varchar not null,
    digest varchar not null
);

-- What a user had put in the place of a view or macro of ours, when ours was restored.
create table stored_replacements (
    name varchar not null,
    restored_at timestamptz not null,
    definition varchar not null
);
