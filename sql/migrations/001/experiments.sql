create table stored_experiment_runs (
    run integer not null,
    experiment varchar not null,
    settings json not null,
    metrics varchar[] not null, -- the columns of error_rates that experiment_scores shows
    release varchar not null,
    run_at timestamptz not null
);

-- A hypothesis, aligned with its reference. A classified token is an utterance of one pair.
create table stored_hypothesis_pairs (
    run integer not null,
    system varchar not null,
    utterance varchar not null,
    speaker varchar,
    fold smallint,
    position integer not null,
    reference varchar, -- NULL for an insertion; both are NULL where nothing was said or heard
    hypothesis varchar -- NULL for a deletion
);
