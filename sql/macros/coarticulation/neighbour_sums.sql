-- version: 1
-- One row for each cell of `neighbour_tokens`, point and studied channel (`slot`): the sum of its tokens' values, each
-- less the speaker's mean for the phone. `points` are tenths of the phone; those outside 0 to 10 lie in a neighbour.
create or replace macro neighbour_sums(tokens, points) as table
with sides as (
    select cell, group_key, unnest([before_id, phone_id, after_id]) as phone_id, unnest([-1, 0, 1]) as side
    from query_table(tokens)
),

spans as materialized (
    select
        cell, side, speaker, recording_id, audio_channel, start_tick, end_tick,
        (dense_rank() over (order by group_key, phone, stress))::integer as sound,
        (dense_rank() over (order by group_key, phone, stress, speaker))::integer as own_sound
    from sides
    inner join stored_phones using (phone_id)
),

-- The nearest frame that lies inside the phone.
wanted as (
    select
        cell, own_sound, point::tinyint as point, feature_set, recording_id, audio_channel,
        ceil((start_tick - first_tick) / step_ticks)::integer as first_frame,
        ceil((end_tick - first_tick) / step_ticks)::integer - 1 as last_frame,
        start_tick + (point / 10 - side) * (end_tick - start_tick) as tick,
        least(greatest(round((tick - first_tick) / step_ticks)::integer, first_frame), last_frame) as frame
    from spans
    inner join unnest(points) as asked (point) on side = floor(point / 10)
    cross join (from stored_feature_sets semi join studied_channels using (feature_set))
    where first_frame <= last_frame
),

slots as (
    select feature_set, list(slot order by channel_number) as slots
    from stored_channels
    left join studied_channels using (feature_set, channel_number)
    group by all
),

sampled as materialized (
    select cell, own_sound, point, slots, channels
    from wanted
    inner join stored_frames using (feature_set, recording_id, audio_channel, frame)
    left join slots using (feature_set)
),

readings as not materialized (
    from (select cell, own_sound, point, unnest(slots) as slot, unnest(channels)::double as value from sampled)
    where slot is not null and value is not null
),

means as (
    select own_sound, point, slot, count(*) as n, avg(value) as mean, avg(value * value) - mean * mean as variance
    from readings
    group by own_sound, point, slot
),

-- Taking away the mean of a few tokens also takes a part of each one's own shift, which `scale` gives back.
centres as (
    select
        own_sound, point, slot, means.mean, deviation,
        (1 - 1 / sum(n) over same_sound) / (1 - 1 / n) / deviation as scale,
        sum(n * variance / deviation ^ 2) over same_sound / sum(n - 1) over same_sound as variance
    from means
    inner join (select distinct own_sound, sound, speaker from spans) using (own_sound)
    inner join studied_channels using (slot)
    inner join speaker_scales using (feature_set, speaker, channel_number)
    where n > 1
    window same_sound as (partition by sound, point, slot)
)

select
    cell, point, slot,
    count(*)::float as n,
    sum((value - mean) * scale)::float as total,
    avg(variance)::float as variance,
    avg(deviation)::float as deviation
from readings
inner join centres using (own_sound, point, slot)
where variance > 1e-9
group by all
