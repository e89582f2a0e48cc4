-- Settles the ids of the tokens just read, of some kinds. A token is first given the id that its start time makes.
-- It gives that up for the id that it had before, or, if that id has ever been another token's, for an unused one.
create or replace temp table new_ids as
with arrived as (
    from live_tokens
    where list_contains($kinds, kind) and recording_id in (from read_recordings)
),

unmatched as (
    from arrived
    anti join matched_ids using (recording_id, token_id)
),

-- A transition is known by its two phones. Any other token that an edit took away is known if it returns unchanged,
-- even on another speaker's tier.
returned as (
    select unmatched.recording_id, unmatched.token_id, past.token_id as kept_id
    from unmatched
    inner join stored_past_tokens as past using (kind, start_tick, end_tick, label)
    where
        (kind = 'transition' or (past_recording = recording_id and starts_with(unmatched.sound, past.sound)))
        and past.token_id not in (select matched_ids.kept_id from matched_ids)
        and past.tier = unmatched.tier
    qualify
        row_number() over (
            partition by recording_id, unmatched.token_id
            order by past.speaker != unmatched.speaker, gone_in_build desc, kept_id
        ) = 1
        and row_number() over (partition by kept_id order by past.speaker != unmatched.speaker, unmatched.token_id) = 1
),

taken as (
    select token_id from stored_past_tokens
    union all
    select live_tokens.token_id
    from live_tokens
    inner join unmatched using (token_id)
    where live_tokens.recording_id != unmatched.recording_id
)

select recording_id, token_id, kept_id
from matched_ids
semi join arrived using (recording_id, token_id)
union all
from returned
union all
select recording_id, token_id, token_id(recording_id, $build, 'again', token_id)
from unmatched
anti join returned using (recording_id, token_id)
semi join taken using (token_id)
