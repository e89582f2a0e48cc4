-- version: 2
-- The columns of `normalised_fits`, beside those of a table with `feature_set`, `transition_id` and `speaker`.
create or replace macro normalise_fits(chosen) as table
with scales as (
    select hash(feature_set, speaker) as scale_key, channel_number, mean, 1 / deviation as scale
    from speaker_scales
),

-- Each fit then looks its scale up by a number, not by two names.
chosen_transitions as (
    select *, hash(feature_set, speaker) as scale_key from query_table(chosen)
)

select
    chosen_transitions.* exclude (scale_key),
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
inner join chosen_transitions using (feature_set, transition_id)
left join scales using (scale_key, channel_number)
