-- Copies of costly results, which `store/copies.py` keeps current. `stored_copies` says what they were made from.
create table stored_copies (
    feature_set varchar not null,
    n_grids integer not null,
    exclusions varchar not null,
    made_from varchar not null,
    versions varchar not null
);

create table stored_level_scores (
    feature_set varchar not null,
    transition_id bigint,
    first_phone varchar,
    second_phone varchar,
    channel_number smallint,
    n_fits bigint not null,
    n_values bigint not null,
    none struct(sse double, is_alone boolean),
    triphone struct(sse double, is_alone boolean),
    whole_triphone struct(sse double, is_alone boolean),
    tree struct(sse double, is_alone boolean),
    biphone struct(sse double, is_alone boolean),
    monophone struct(sse double, is_alone boolean),
    broad_class struct(sse double, is_alone boolean)
);

create table stored_clustering_means (
    feature_set varchar not null,
    clustering varchar not null,
    n_groups bigint not null,
    n_transitions bigint not null,
    mse_mean double,
    mse_std double
);

create table stored_heldout_means (
    feature_set varchar not null,
    level varchar not null,
    train_share double not null,
    contexts varchar not null,
    n_transitions bigint not null,
    mse_mean double,
    mse_low double,
    mse_high double,
    predicted_gain double,
    predicted_gain_margin double
);

create table stored_heldout_gains (
    feature_set varchar not null,
    level varchar not null,
    gain double,
    gain_low double,
    gain_high double
);

create table stored_definite_gaps (
    feature_set varchar not null,
    quarter bigint not null,
    n_diphones bigint not null,
    n_transitions bigint not null,
    change double,
    biphone double,
    triphone double,
    gap double,
    gap_low double,
    gap_high double
);

create table stored_corpus_effects (
    feature_set varchar not null,
    phone varchar,
    direction varchar not null,
    position double,
    distance double,
    n_tokens bigint not null,
    effect double,
    effect_low double,
    effect_high double,
    push double,
    push_low double,
    push_high double
);

create table stored_channel_effects (
    feature_set varchar not null,
    channel varchar not null,
    phone varchar,
    direction varchar not null,
    n_tokens bigint not null,
    effect double,
    effect_low double,
    effect_high double,
    shift double,
    shift_low double,
    shift_high double,
    unit varchar,
    reach double,
    reach_low double,
    reach_high double,
    reaches_further boolean,
    across double,
    across_low double,
    across_high double,
    push double,
    push_low double,
    push_high double
);

create table stored_speaker_effects (
    feature_set varchar not null,
    speaker varchar not null,
    phone varchar,
    direction varchar not null,
    n_tokens bigint not null,
    effect double,
    effect_low double,
    effect_high double,
    reach double,
    reach_low double,
    reach_high double,
    reaches_further boolean,
    across double,
    across_low double,
    across_high double,
    push double,
    push_low double,
    push_high double
);
