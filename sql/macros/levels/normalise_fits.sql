-- version: 1
-- The columns of `normalised_fits`, beside those of a table with `feature_set`, `transition_id` and `speaker`.
create or replace macro normalise_fits(chosen) as table
with scales as (
    select feature_set, speaker, channel_number, mean, 1 / deviation as scale
    from speaker_scales
)

select
    chosen_transitions.*,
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
inner join query_table(chosen) as chosen_transitions using (feature_set, transition_id)
left join scales using (feature_set, speaker, channel_number)
