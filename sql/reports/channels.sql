-- The error of each channel at each context size, with dynamic references.
select feature_set, channel, level, n_transitions, mse
from channel_errors
left join channels using (feature_set, channel)
where reference != 'static' and coalesce(list_contains(getvariable('study_channels')::varchar[], channel), true)
order by feature_set, channel_number, mse
