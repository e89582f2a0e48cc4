-- version: 1
-- `level_errors` where a triphone has one dynamic reference for both of its halves: the end of the transition into it,
-- and the start of the one out of it. It has no rows unless the build's preset is `paper`.
create or replace macro whole_triphone_errors() as table
with grouped as materialized (
    select feature_set, transition_id, speaker, start_key::varchar as start_key, end_key::varchar as end_key
    from level_groups('triphone_keys')
    semi join (from builds qualify build = max(build) over () and settings ->> 'preset' = 'paper') on true
),

halves as (
    select
        feature_set, channel_number,
        unnest([start_key, end_key]) as key,
        unnest([start_level, end_level]) as value,
        unnest([start_frames, end_frames])::double as frames
    from normalise_fits('grouped')
),

wholes as materialized (
    select feature_set, channel_number, key, count(*) as n_halves, sum(value * frames) / sum(frames) as value
    from halves
    semi join studied_channels using (feature_set, channel_number)
    group by all
)

select
    feature_set,
    transition_id,
    sum(squared_error(
        starts.value - start_level, ends.value - end_level,
        n_frames, start_frames, end_frames, sse, start_residual, end_residual
    )) as total,
    sum(n_frames)::bigint as n_values,
    total / n_values as mse,
    max(least(starts.n_halves, ends.n_halves)) <= 2 as is_alone
from normalise_fits('grouped')
semi join studied_channels using (feature_set, channel_number)
left join (select * rename (key as start_key) from wholes) as starts using (feature_set, channel_number, start_key)
left join (select * rename (key as end_key) from wholes) as ends using (feature_set, channel_number, end_key)
group by all
