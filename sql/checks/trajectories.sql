-- One row for each recording: the most copies that any of its trajectories has.
with keyed as (
    select
        any_value(recording_id) as recording_id,
        count(*) as copies
    from stored_trajectories
    group by feature_set, tier, degree, token_id, channel_number
)

select
    recording_id,
    max(copies) as copies
from keyed
group by recording_id
