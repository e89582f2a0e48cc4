-- version: 2
-- key: feature_set, transition_id, channel
-- One row for each transition and channel: its piecewise-linear fit, in the channel's raw unit and seconds.
-- The transitions of excluded tokens are left out.
-- start_level: The stable value before the change.
-- end_level: The stable value after it.
-- start_break_time: When the change starts.
-- end_break_time: When it ends.
-- boundary_time: The labelled boundary between the two phones.
-- size: The second stable value minus the first.
-- duration: Seconds between the break points.
-- slope: Size over duration, in units a second.
-- mse: The fit's mean squared error, in raw units.
select
    feature_set,
    channel,
    recording,
    speaker,
    before_phone,
    first_phone,
    second_phone,
    after_phone,
    start_level,
    end_level,
    seconds(first_tick + (first_frame + start_break) * step_ticks) as start_break_time,
    seconds(first_tick + (first_frame + end_break) * step_ticks) as end_break_time,
    boundary_time,
    end_level - start_level as size,
    seconds((end_break - start_break) * step_ticks) as duration,
    (end_level - start_level) / seconds((end_break - start_break) * step_ticks) as slope,
    sse / n_frames as mse,
    n_frames,
    is_pooled,
    transition_id
from stored_fits
inner join transitions using (transition_id)
inner join stored_channels using (feature_set, channel_number)
inner join stored_feature_sets using (feature_set)
anti join excluded_transitions using (transition_id)
