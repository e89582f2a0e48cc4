-- What each step of the last build made its tables from.
create table stored_steps (
    step varchar not null,
    stamp varchar not null
);
