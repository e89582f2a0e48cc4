-- version: 2
-- key: feature_set, transition_id, channel_number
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
-- start_residual: The sum of residuals, each weighted by the share of the first stable value in its frame.
-- end_residual: The same for the second.
with wanted as (
    select feature_set, transition_id, speaker
    from stored_transitions
    anti join excluded_transitions using (transition_id)
    cross join stored_feature_sets
    where is_pooled
)

select
    feature_set, transition_id, channel_number, n_frames, start_frames, end_frames, start_level, end_level,
    first_phone_frames, first_phone_mean, second_phone_frames, second_phone_mean, sse, start_residual, end_residual
from normalise_fits('wanted')
