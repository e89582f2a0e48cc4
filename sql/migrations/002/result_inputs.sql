-- What each run of an experiment, and the comparison of pronunciations, was made from. Format 1 kept no such record.
create table stored_result_inputs (
    run integer, -- NULL for the comparison of pronunciations
    made_at bigint not null, -- in microseconds since 1970
    command varchar not null, -- such as 'experiment phones'
    options json not null,
    command_line varchar not null, -- what makes the result again
    digests json not null, -- of each input's content when the result was made
    checked_stamp varchar not null, -- of the inputs' files when they were last compared with those digests
    stale_because varchar -- NULL where they agreed
);
