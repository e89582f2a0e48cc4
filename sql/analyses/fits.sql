-- The normalised fits of a run of channels, which count from 0 here.
select
    transition_id,
    channel_number - 1 - $first as channel,
    start_frames::float as start_frames,
    end_frames::float as end_frames,
    start_level::float as start_level,
    end_level::float as end_level,
    start_residual::float as start_residual,
    end_residual::float as end_residual,
    sse::float as sse
from normalised_fits
where feature_set = $feature_set and channel_number > $first and channel_number <= $last
