-- The corpus's own division into training and test sets, for the recordings that it names.
create table stored_splits (
    recording_id bigint not null,
    split varchar not null
);
