-- Every token that has an id. Its `label` is what must stay for it to be the same token.
-- A file of format 1 can hold one speaker on several channels. Their tokens overlap, so each channel is a tier.
create or replace temp view live_tokens as
with first_channels as (
    select recording_id, speaker, min(audio_channel) as first_channel
    from stored_phones
    group by all
    having first_channel < max(audio_channel)
),

later_channels as (
    select phone_id, word_id, audio_channel::varchar as tier
    from stored_phones
    inner join first_channels using (recording_id, speaker)
    where audio_channel > first_channel
),

tokens as (
    select
        phone_id as token_id, recording_id, 'phone' as kind, speaker, coalesce(tier, '') as tier, start_tick, end_tick,
        case when stored_phones.kind = 'pause' then '' else phone end as label
    from stored_phones
    left join later_channels using (phone_id)
    union all
    select word_id, recording_id, 'word', speaker, coalesce(tier, ''), start_tick, end_tick, lower(word)
    from stored_words
    left join (select distinct word_id, tier from later_channels) as later_words using (word_id)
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
