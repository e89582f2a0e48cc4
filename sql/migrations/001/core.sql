-- Times are ticks of 100 ns. No table has a key, since keys slow a bulk load severalfold; `coartic check` tests them.
-- The largest tables name their columns' compression, which spares a load the search for the best.

create table stored_migrations (
    format_version integer not null,
    release varchar not null
);

create table stored_definitions (
    name varchar not null,
    kind varchar not null,
    version integer not null,
    checksum varchar not null,
    description varchar not null,
    definition varchar not null,
    release varchar not null,
    is_current boolean not null
);

create table stored_builds (
    build integer not null,
    built_at timestamp not null,
    release varchar not null,
    corpus varchar, -- NULL for the synthetic demo
    analysis_rate integer not null,
    settings json not null
);

create table stored_problems (
    recording_id bigint, -- NULL where nothing was stored, so that the next build tries again
    stage varchar not null, -- 'corpus', 'labels', 'frames', or the name of a later step
    path varchar not null,
    line integer,
    severity varchar not null,
    message varchar not null
);

create table stored_recordings (
    recording_id bigint not null,
    recording varchar not null,
    audio_path varchar,
    duration bigint not null,
    sample_rate integer,
    audio_channels integer,
    speaker_rule varchar not null,
    stamp varchar not null -- of everything that decides its labels
);

create table stored_speakers (
    speaker varchar not null,
    attributes map (varchar, varchar) not null
);

create table stored_speaker_ranges (
    speaker varchar not null,
    pitch_floor double not null,
    pitch_ceiling double not null,
    formant_ceiling double not null,
    stamp varchar not null
);

create table stored_voices (
    recording_id bigint not null,
    speaker varchar not null,
    audio_channel utinyint not null
);

create table stored_words (
    word_id bigint not null,
    recording_id bigint not null,
    speaker varchar not null,
    start_tick bigint not null,
    end_tick bigint not null,
    word varchar not null
);

create table stored_phones (
    phone_id bigint not null,
    recording_id bigint not null,
    speaker varchar not null,
    audio_channel utinyint not null,
    start_tick bigint not null,
    end_tick bigint not null,
    label varchar not null,
    phone varchar not null,
    kind varchar not null, -- 'speech', 'pause' or 'unknown'
    stress tinyint,
    word_position varchar,
    word_id bigint,
    prev_phone varchar not null,
    next_phone varchar not null,
    stretch integer not null, -- counts the pause-delimited stretches of one speaker in one recording, from 1
    is_overlapped boolean not null,
    is_pooled boolean not null -- speech that counts in pooled figures
);

create table stored_states (
    phone_id bigint not null,
    recording_id bigint not null,
    state tinyint not null,
    start_tick bigint not null,
    end_tick bigint not null
);

create table stored_intervals (
    interval_id bigint not null,
    recording_id bigint not null,
    speaker varchar,
    tier varchar not null,
    start_tick bigint not null,
    end_tick bigint not null,
    label varchar not null
);

create table stored_transitions (
    transition_id bigint not null,
    recording_id bigint not null,
    speaker varchar not null,
    audio_channel utinyint not null,
    first_phone_id bigint, -- NULL on a pause's side
    second_phone_id bigint,
    before_phone varchar not null,
    first_phone varchar not null,
    second_phone varchar not null,
    after_phone varchar not null,
    first_start_tick bigint not null,
    boundary_tick bigint not null,
    second_end_tick bigint not null,
    stretch integer not null,
    is_pooled boolean not null
);

create table stored_feature_sets (
    feature_set varchar not null,
    first_tick bigint not null,
    step_ticks bigint not null,
    is_imported boolean not null
);

create table stored_channels (
    feature_set varchar not null,
    channel_number smallint not null, -- from 1, as lists are indexed
    channel varchar not null,
    unit varchar
);

create table stored_frame_stamps (
    feature_set varchar not null,
    recording_id bigint not null,
    frames_stamp varchar not null,
    fits_stamp varchar not null
);

create table stored_frames (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    audio_channel utinyint not null using compression rle,
    frame integer not null using compression bitpacking,
    channels float[] not null using compression uncompressed -- NULL where a channel is undefined
);

-- What decoding showed about a recording's audio. It lasts as long as the frames made then.
create table stored_audio_notes (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    message varchar not null
);

-- What trees grow from, for each speech phone. Only kernels read it, and bytes load several times faster than lists.
-- `moments` holds little-endian 32-bit floats, indexed [state][count, mean, variance][channel].
create table stored_state_moments (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    phone_id bigint not null using compression uncompressed,
    moments blob not null using compression uncompressed
);

-- Sums over the frames inside a speaker's speech phones in one recording.
create table stored_speaker_sums (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    speaker varchar not null,
    is_pooled boolean not null,
    channel_number smallint not null using compression uncompressed,
    n_values bigint not null,
    total double not null,
    total_squares double not null
);

create table stored_fits (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    transition_id bigint not null using compression rle,
    channel_number smallint not null using compression uncompressed,
    first_frame integer not null using compression rle,
    n_frames smallint not null using compression rle,
    start_break smallint not null using compression uncompressed, -- counted from the transition's first frame, from 0
    end_break smallint not null using compression uncompressed,
    start_level float not null using compression uncompressed,
    end_level float not null using compression uncompressed,
    sse float not null using compression uncompressed,
    start_residual float not null using compression uncompressed,
    end_residual float not null using compression uncompressed,
    first_phone_frames integer not null using compression rle,
    first_phone_mean float not null using compression uncompressed,
    second_phone_frames integer not null using compression rle,
    second_phone_mean float not null using compression uncompressed
);
