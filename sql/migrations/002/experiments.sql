-- The files that an experiment skipped or repaired.
create table stored_run_problems (
    run integer not null,
    path varchar not null,
    line integer,
    severity varchar not null,
    message varchar not null
);
