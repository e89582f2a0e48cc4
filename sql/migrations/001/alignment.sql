-- The model that the last build trained, as a NumPy archive, with a stamp of all that it was trained on.
create table stored_aligner (
    inputs varchar not null,
    arrays blob not null
);

create table stored_alignments (
    recording_id bigint not null,
    speaker varchar not null,
    start_tick bigint not null,
    end_tick bigint not null,
    transcript varchar not null,
    outcome varchar not null, -- 'aligned', 'retried' or 'failed'
    n_missing_words integer not null
);

create table stored_phone_scores (
    recording_id bigint not null,
    speaker varchar not null,
    start_tick bigint not null,
    utterance_start_tick bigint not null,
    log_likelihood float not null,
    score float not null
);

create table stored_missing_words (
    recording_id bigint not null,
    word varchar not null,
    n_tokens integer not null
);
