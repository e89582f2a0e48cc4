-- Each stop before a vowel, with the span in which to look for it and a stamp of all such spans in its recording.
-- A closure may have a label of its own: TIMIT's `tcl t`, a geminate written `t t`, or Japanese `cl t`.
create or replace temp table stop_spans as
with classes as (
    select
        phone,
        broad_class = 'stop' as is_stop,
        list_contains(features, 'vowel') as is_vowel,
        list_contains(features, 'voiced') as is_voiced,
        list_contains(features, 'glottal') as is_glottal,
        list_contains(features, 'unreleased') or (is_glottal and phone_set = 'japanese') as is_closure,
        list_intersect(features, ['labial', 'coronal', 'dorsal']) as organs
    from stored_phone_classes
),

speech as not materialized (
    select * from stored_phones inner join classes using (phone) where kind = 'speech'
),

stop_labels as (
    select * from speech where is_stop
),

spans as (
    select
        stop.phone_id,
        stop.recording_id,
        stop.audio_channel,
        vowel.phone_id as vowel_id,
        coalesce(prior.is_closure or prior.phone = stop.phone, false) as starts_earlier,
        if(starts_earlier, prior.prev_phone, stop.prev_phone) as context,
        if(starts_earlier, prior.start_tick, stop.start_tick) as first_tick,
        stop.end_tick,
        vowel.end_tick as vowel_end_tick,
        stop.is_voiced,
        stop.is_glottal,
        starts_earlier and (prior.is_glottal or list_has_any(prior.organs, stop.organs)) as has_own_closure
    from stop_labels as stop
    inner join speech as vowel
        on
            (vowel.recording_id, vowel.speaker, vowel.audio_channel, vowel.start_tick)
            = (stop.recording_id, stop.speaker, stop.audio_channel, stop.end_tick)
    left join stop_labels as prior
        on
            (prior.recording_id, prior.speaker, prior.audio_channel, prior.end_tick)
            = (stop.recording_id, stop.speaker, stop.audio_channel, stop.start_tick)
    where vowel.is_vowel
),

described as (
    select
        phone_id, recording_id, audio_channel, vowel_id,
        context as prev_phone, first_tick, end_tick, vowel_end_tick, is_voiced, is_glottal,
        context = 'sil' as follows_pause,
        -- No sound shows the closing out of silence, or after another stop, which a noise may be.
        context not in ('sil', 'spn') and starts_earlier = has_own_closure
        and context not in (select classes.phone from classes where classes.is_stop and not classes.is_glottal)
            as shows_closure
    from spans
)

select
    described.*,
    md5(concat($version, stamp, sum(md5_number(described::varchar) >> 64) over (partition by recording_id))) as stamp
from described
inner join stored_recordings using (recording_id)
