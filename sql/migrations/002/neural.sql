-- The neural models whose layers are feature sets. A rebuild that has no frames to compute needs no more of them.
create table stored_speech_models (
    name varchar not null, -- a folder, or a name on Hugging Face
    commit_hash varchar, -- on Hugging Face
    files_stamp varchar not null,
    digest varchar not null, -- of its settings and weights
    depth integer not null,
    width integer not null,
    rate integer not null,
    hop integer not null, -- this and `window_size` are in samples
    window_size integer not null
);

-- The principal components of each layer. A frame's channels are its dimensions, less `mean`, times each of `axes`.
create table stored_bases (
    feature_set varchar not null,
    stamp varchar not null, -- of the model, the layer and the number of components
    mean float[] not null,
    axes float[] not null, -- end to end
    variance_share double not null, -- of the variance within speakers in the sample, that the components keep
    sample_speakers integer not null,
    sample_ticks bigint not null -- of speech
);
