-- Every token that has an id. Its `label` is what must stay for it to be the same token.
create or replace temp view live_tokens as
with tokens as (
    select
        phone_id as token_id, recording_id, 'phone' as kind, speaker, '' as tier, start_tick, end_tick,
        case when stored_phones.kind = 'pause' then '' else phone end as label
    from stored_phones
    union all
    select word_id, recording_id, 'word', speaker, '', start_tick, end_tick, lower(word)
    from stored_words
    union all
    select interval_id, recording_id, 'interval', coalesce(speaker, ''), tier, start_tick, end_tick, label
    from stored_intervals
    union all
    select
        transition_id, recording_id, 'transition', speaker, '', 0, 0, concat(first_phone_id, '/', second_phone_id)
    from stored_transitions
)

select tokens.*, sound
from tokens
inner join stored_recordings using (recording_id)
