-- What normalises each speaker's channels, in the order of the speakers' names and then of the channels.
select coalesce(mean, 0) as mean, coalesce(1 / deviation, 1) as scale
from (select distinct speaker from stored_voices)
cross join stored_channels
left join speaker_scales using (feature_set, speaker, channel_number)
where feature_set = $feature_set
order by speaker, channel_number
