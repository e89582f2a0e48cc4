-- version: 1
-- One row for each pooled transition and channel: all that scoring needs, normalised for the speaker.
-- start_frames: Frames in the stable part before the change.
-- end_frames: Frames in the stable part after it.
-- start_level: The mean of the first stable part.
-- end_level: The mean of the second.
-- first_phone_frames: Frames in the whole first phone.
-- first_phone_mean: Their mean.
-- second_phone_frames: Frames in the whole second phone.
-- second_phone_mean: Their mean.
-- sse: The fit's own squared error.
-- start_residual: The sum of residuals, each weighted by the share of the start level in its frame.
-- end_residual: The same for the end level.
with scales as (
    select feature_set, speaker, channel_number, mean, 1 / deviation as scale
    from speaker_scales
)

select
    feature_set,
    transition_id,
    channel_number,
    n_frames,
    start_break + 1 as start_frames,
    n_frames - end_break as end_frames,
    (start_level - mean) * scale as start_level,
    (end_level - mean) * scale as end_level,
    first_phone_frames,
    (first_phone_mean - mean) * scale as first_phone_mean,
    second_phone_frames,
    (second_phone_mean - mean) * scale as second_phone_mean,
    sse * scale * scale as sse,
    start_residual * scale as start_residual,
    end_residual * scale as end_residual
from stored_fits
inner join stored_transitions using (transition_id)
left join scales using (feature_set, speaker, channel_number)
where is_pooled
