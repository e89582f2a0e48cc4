-- The stamps are those that the recording's labels and frames had, so that views can drop what a rebuild has outdated.
create table stored_trajectories (
    feature_set varchar not null,
    tier varchar not null, -- 'phones' or 'words'
    degree tinyint not null,
    recording_id bigint not null,
    stamps varchar not null,
    token_id bigint not null,
    channel_number smallint not null,
    n_values integer not null,
    coefficients double[] not null,
    sse double not null
);
