-- Phone sets, clusterings and the held-out study.

create table stored_phone_classes (
    phone_set varchar not null,
    phone varchar not null,
    ipa varchar,
    broad_class varchar, -- NULL for a phone that the set lacks
    features varchar[] not null
);

create table stored_clusterings (
    clustering_id integer not null,
    clustering varchar not null,
    feature_set varchar, -- NULL where it serves every feature set
    kind varchar not null, -- 'grown', 'hmm', 'htk', 'kaldi' or 'csv'
    is_tree_level boolean not null,
    definition varchar not null -- JSON: all that a later build needs to apply it again
);

create table stored_clusters (
    clustering_id integer not null,
    cluster_number integer not null,
    cluster varchar not null
);

-- By token and not by triphone, since an imported tree may ask about stress and word position.
create table stored_phone_clusters (
    clustering_id integer not null,
    phone_id bigint not null,
    first_cluster integer,
    middle_cluster integer,
    last_cluster integer
);

create table stored_tree_questions (
    clustering_id integer not null,
    question_number integer not null,
    question varchar not null,
    phones varchar[] not null
);

create table stored_tree_nodes (
    clustering_id integer not null,
    node integer not null,
    phone varchar not null,
    state tinyint not null,
    parent integer,
    answer boolean,
    depth smallint not null,
    side varchar,
    question_number integer,
    gain double,
    occupancy double not null,
    cluster_number integer
);

-- Each transition's error when its fold is left out of training, a column for each level.
create table stored_heldout_errors (
    feature_set varchar not null,
    transition_id bigint not null,
    stretch_number integer not null,
    train_share double not null,
    training_tokens integer not null, -- of the rarer of its two triphones
    monophone float not null,
    broad_class float not null,
    biphone float not null,
    triphone float not null,
    backoff float not null,
    tree float not null,
    predicted float not null,
    predicted_timing float not null
);

-- The predictor, fitted to all the data. A context is NULL in the effects that do not depend on it.
create table stored_effects (
    feature_set varchar not null,
    side varchar not null, -- 'start' or 'end'
    effect varchar not null, -- 'phone', 'near', 'far', 'across' or 'residual'
    phone varchar,
    near varchar,
    far varchar,
    n_tokens integer not null,
    levels float[] not null,
    breaks float[] not null,
    log_duration float not null
);

create table stored_shrinkage (
    feature_set varchar not null,
    side varchar not null,
    effect varchar not null,
    channel_number smallint not null,
    prior_variance float not null
);
