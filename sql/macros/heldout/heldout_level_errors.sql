-- version: 3
-- One row for each pooled transition of any level: its error with dynamic references from the other four folds.
-- An unseen key backs off to the monophone, then to the speaker's mean. It needs no `--heldout` build. As there,
-- a feature set trains on all its own transitions, and is tested on those that the sets share.
create or replace macro heldout_level_errors(keys) as table
with groups as materialized (
    select feature_set, transition_id, start_group, end_group, first_phone, second_phone, fold, stretch_number
    from level_groups(keys, with_unshared := true)
    left join stored_transitions using (transition_id, speaker)
    left join stretch_folds using (recording_id, speaker, stretch)
),

members as not materialized (
    select * from normalised_fits
    inner join groups using (feature_set, transition_id)
    semi join studied_channels using (feature_set, channel_number)
),

sums as (
    select
        feature_set, channel_number, fold, 'start' as side, start_group as side_group, first_phone as phone,
        sum(start_level * start_frames) as total, sum(start_frames::double) as frames
    from members
    group by all
    union all
    select
        feature_set, channel_number, fold, 'end', end_group, second_phone,
        sum(end_level * end_frames), sum(end_frames::double)
    from members
    group by all
),

-- `exclude group` leaves out the rows of the fold that is tested.
trained as materialized (
    select
        feature_set, channel_number, fold, side, side_group, phone,
        coalesce(
            sum(total) over same_group / sum(frames) over same_group,
            sum(total) over same_phone / sum(frames) over same_phone,
            0
        ) as value
    from sums
    window
        same_group as (
            partition by feature_set, channel_number, side, side_group order by fold
            range between unbounded preceding and unbounded following exclude group
        ),
        same_phone as (
            partition by feature_set, channel_number, side, phone order by fold
            range between unbounded preceding and unbounded following exclude group
        )
),

starts as (
    select feature_set, channel_number, fold, side_group as start_group, phone as first_phone, value as start_reference
    from trained
    where side = 'start'
),

ends as (
    select feature_set, channel_number, fold, side_group as end_group, phone as second_phone, value as end_reference
    from trained
    where side = 'end'
)

select
    feature_set,
    transition_id,
    stretch_number,
    sum(squared_error(
        start_reference - start_level, end_reference - end_level,
        n_frames, start_frames, end_frames, sse, start_residual, end_residual
    )) / sum(n_frames::double) as mse
from members
left join starts using (feature_set, channel_number, fold, start_group, first_phone)
left join ends using (feature_set, channel_number, fold, end_group, second_phone)
anti join unshared_transitions using (transition_id)
group by all
