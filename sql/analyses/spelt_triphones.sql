-- Each speech phone and its neighbours, in the symbols of `spellings`.
create or replace temp table spelt_triphones as
select
    phone_id,
    case prev_phone when 'sil' then $pause when 'spn' then $unknown else lag(spelt) over voice end as before,
    spelt,
    case next_phone when 'sil' then $pause when 'spn' then $unknown else lead(spelt) over voice end as after
from marked_phones as phones
inner join spellings
    on phones.phone = spellings.phone
    and phones.stress is not distinct from spellings.stress
    and phones.position is not distinct from spellings.position
window voice as (partition by recording_id, speaker, audio_channel order by start_tick)
