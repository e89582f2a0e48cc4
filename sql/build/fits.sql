-- Fits each channel of each transition. `transition_frames` has a row for each transition, with its frames in a list.
with fitted as (
    select
        recording_id,
        transition_id,
        first_frame,
        len(frames) as n_frames,
        unnest(channel_numbers) as channel_number,
        unnest(fit_transition(frames, frame_numbers, min_stable)) as fit,
        unnest(first_counts) as first_phone_frames,
        unnest(first_means) as first_phone_mean,
        unnest(second_counts) as second_phone_frames,
        unnest(second_means) as second_phone_mean
    from transition_frames
)

select
    recording_id,
    transition_id,
    channel_number,
    first_frame,
    n_frames::smallint as n_frames,
    fit.start_break::smallint as start_break,
    fit.end_break::smallint as end_break,
    fit.start_level::float as start_level,
    fit.end_level::float as end_level,
    fit.sse::float as sse,
    fit.start_residual::float as start_residual,
    fit.end_residual::float as end_residual,
    first_phone_frames,
    coalesce(first_phone_mean, fit.start_level::float) as first_phone_mean,
    second_phone_frames,
    coalesce(second_phone_mean, fit.end_level::float) as second_phone_mean
from fitted
where fit is not null
