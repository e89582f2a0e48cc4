-- The audio's length and a digest of parts of it. Format 1 knew only the length, and any sound of that length fits.
alter table stored_recordings add column sound varchar;

update stored_recordings set sound = case when audio_path is null then '' else duration || '-' end;

-- Tokens that had an id and are gone. No other token may take that id, and the token gets it back if it returns.
create table stored_past_tokens (
    token_id bigint not null,
    past_recording bigint not null, -- the id of its recording, which may be gone too
    sound varchar not null,
    kind varchar not null, -- 'phone', 'word', 'interval' or 'transition'
    speaker varchar not null,
    tier varchar not null,
    start_tick bigint not null,
    end_tick bigint not null,
    label varchar not null,
    gone_in_build integer not null,
    is_latest boolean not null -- whether it was there when its recording was last stored
);
