-- A feature set's audio streams, in batches of about `$size` values.
with streams as (
    select recording_id, audio_channel, count(*) as n_frames
    from stored_frames
    where feature_set = $feature_set
    group by all
),

batched as (
    select
        recording_id,
        audio_channel,
        sum(n_frames) over (order by recording_id, audio_channel)
        * (select count(*) from stored_channels where feature_set = $feature_set) // $size as batch
    from streams
)

select list(recording_id) as recording_ids, list(audio_channel) as audio_channels
from batched
group by batch
