-- version: 2
-- One row for each pooled transition of a level: its error over frames and studied channels.
create or replace macro level_errors(keys, reference := 'dynamic') as table
select
    feature_set,
    transition_id,
    sum(sse) as sse,
    sum(n_frames::double)::bigint as n_values,
    sum(sse) / sum(n_frames::double) as mse,
    max(start_members) = 1 or max(end_members) = 1 as is_alone
from level_fits(keys, reference := reference)
semi join studied_channels using (feature_set, channel_number)
group by feature_set, transition_id
