-- Adds the transitions into and out of pauses. A pause counts as at most 200 ms, so its half is at most 100 ms.
insert into stored_transitions
with sounds as (
    select
        *,
        greatest(lag(end_tick, 1, 0) over voice, start_tick - 2000000) as pause_start_tick,
        least(lead(start_tick, 1, recording_end_tick) over voice, end_tick + 2000000) as pause_end_tick
    from sequenced_phones
    where kind != 'pause'
    window voice as (partition by recording_id, tier order by start_tick)
)

select
    token_id(recording_id, tier, 'transition', start_tick), recording_id, speaker, audio_channel, null, phone_id,
    'sil', 'sil', phone, next_phone, pause_start_tick, start_tick, end_tick, stretch, is_pooled
from sounds
where kind = 'speech' and not is_overlong and prev_phone = 'sil' and pause_start_tick < start_tick
union all
select
    token_id(recording_id, tier, 'transition', end_tick), recording_id, speaker, audio_channel, phone_id, null,
    prev_phone, phone, 'sil', 'sil', start_tick, end_tick, pause_end_tick, stretch, is_pooled
from sounds
where kind = 'speech' and not is_overlong and next_phone = 'sil' and pause_end_tick > end_tick
