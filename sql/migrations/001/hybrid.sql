create table stored_nets (
    run integer not null,
    system varchar not null,
    net varchar not null, -- 'ci' or 'cd'
    window_ms integer not null,
    n_outputs integer not null,
    n_weights integer not null
);

-- The held-out canonical phones of a run, which all its nets score.
create table stored_phone_tokens (
    run integer not null,
    token integer not null,
    recording varchar not null,
    speaker varchar not null,
    start_tick bigint not null,
    end_tick bigint not null,
    phone varchar not null,
    surface varchar,
    variant_class varchar,
    is_automatic boolean not null
);

create table stored_token_scores (
    run integer not null,
    system varchar not null,
    token integer not null,
    posterior float not null,
    rank smallint not null,
    best_phone varchar not null
);
