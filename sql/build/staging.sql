-- Labels as read, before they have ids and neighbours. `tier` tells one recording's speakers apart.
create temp table staged_tokens (
    recording_id bigint,
    tier varchar,
    speaker varchar,
    start_tick bigint,
    end_tick bigint,
    label varchar
);

create temp table staged_words as from staged_tokens;

create temp table staged_intervals as
select *, 0 as occurrence
from staged_tokens;

create temp table staged_phones as
select
    *,
    0::utinyint as audio_channel,
    '' as phone,
    '' as kind,
    0::tinyint as stress,
    '' as word_position,
    0::bigint as word_start_tick,
    false as is_overlapped,
    false as is_doubtful,
    false as is_overlong
from staged_tokens;

create temp table staged_states as
select recording_id, tier, start_tick as phone_start_tick, start_tick, end_tick, 0::tinyint as state
from staged_tokens;

-- The id that a new token gets. `new_ids.sql` gives a token that was there before the id that it had.
-- It is 63 bits of the digest, so that it is never negative.
create or replace temp macro token_id(recording_id, tier, kind, tick) as
((md5_number(concat_ws('/', recording_id, kind, tick, tier)) & 18446744073709551615::uhugeint) >> 1)::bigint;

-- The recordings that wait for the aligner.
create temp table staged_unaligned (recording varchar, duration bigint, sample_rate integer, sound varchar)
