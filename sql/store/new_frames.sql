-- A new file packs the offsets of its lists of channels, which saves an eighth of the table. An older one is not
-- rewritten for that.
create or replace table stored_frames (
    feature_set varchar not null,
    recording_id bigint not null using compression rle,
    audio_channel utinyint not null using compression rle,
    frame integer not null using compression bitpacking,
    channels float[] not null using compression bitpacking -- NULL where a channel is undefined
)
