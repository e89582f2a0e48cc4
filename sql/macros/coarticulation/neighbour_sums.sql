-- version: 2
-- One row for each cell of `neighbour_tokens`, point and studied channel (`slot`): the sum of its tokens' values, each
-- less the speaker's mean for the phone, and of their squares. `points` names some rows of `reading_points`.
create or replace macro neighbour_sums(tokens, points) as table
with sides as (
    select
        cell, group_key, start_tick as own_start, end_tick as own_end, before_stretch, after_stretch,
        unnest([before_id, phone_id, after_id]) as phone_id,
        unnest([-1, 0, 1]) as side
    from query_table(tokens)
),

spans as materialized (
    select
        cell, side, own_start, own_end, before_stretch, after_stretch,
        speaker, recording_id, audio_channel, start_tick, end_tick,
        (dense_rank() over (order by group_key, side, phone, stress, speaker))::integer as sound
    from sides
    inner join stored_phones using (phone_id)
),

-- The nearest frame that lies inside the phone which the point falls in.
wanted as (
    select
        cell, sound, point, feature_set, recording_id, audio_channel,
        ceil((start_tick - first_tick) / step_ticks)::integer as first_frame,
        ceil((end_tick - first_tick) / step_ticks)::integer - 1 as last_frame,
        case
            when delay = 0 then start_tick + (position - side) * (end_tick - start_tick)
            when delay > 0 then own_start + before_stretch * delay / seconds(1)
            else own_end + after_stretch * delay / seconds(1)
        end as tick,
        least(greatest(round((tick - first_tick) / step_ticks)::integer, first_frame), last_frame) as frame
    from spans
    cross join (select distinct point, position, delay from query_table(points))
    cross join (from stored_feature_sets semi join studied_channels using (feature_set))
    where start_tick <= tick and tick < end_tick and first_frame <= last_frame
),

slots as (
    select feature_set, list(slot order by channel_number) as slots
    from stored_channels
    left join studied_channels using (feature_set, channel_number)
    group by all
),

-- In the order of the cells, the sums that are being added to stay in the processor's cache.
sampled as materialized (
    select cell, sound, point, feature_set, channels
    from wanted
    inner join stored_frames using (feature_set, recording_id, audio_channel, frame)
    order by cell
),

readings as not materialized (
    from (
        select cell, sound, point, unnest(slots) as slot, unnest(channels)::double as value
        from sampled
        left join slots using (feature_set)
    )
    where slot is not null and value is not null
),

means as (
    select sound, point, slot, avg(value) as mean, 1 - 1 / count(*) as freedom
    from readings
    group by sound, point, slot
    having count(*) > 1
),

centres as (
    select sound, point, slot, means.mean, freedom, deviation
    from means
    inner join (select distinct sound, speaker from spans) using (sound)
    inner join studied_channels using (slot)
    inner join speaker_scales using (feature_set, speaker, channel_number)
)

select
    cell, point, slot,
    count(*)::float as n,
    sum((value - mean) / deviation)::float as total,
    sum((value - mean) * (value - mean) / (deviation * deviation))::float as squares,
    sum(freedom)::float as freedom,
    avg(deviation)::float as deviation
from readings
inner join centres using (sound, point, slot)
where deviation > 0
group by all
