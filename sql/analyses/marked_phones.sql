-- Each speech phone with its place in the word as Kaldi marks it: the label's own mark, or else from the word tier.
create or replace temp table marked_phones as
select
    phone_id, recording_id, speaker, audio_channel, start_tick, prev_phone, phone, next_phone, stress,
    case
        when word_position is not null or word_id is null then word_position
        when count(*) over word = 1 then 'S'
        when start_tick = min(start_tick) over word then 'B'
        when start_tick = max(start_tick) over word then 'E'
        else 'I'
    end as position
from stored_phones
where kind = 'speech'
window word as (partition by word_id)
