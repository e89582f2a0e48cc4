-- The fold of each speech phone, in order of id.
select coalesce(fold, -1) as fold, coalesce(smallest_share, 1) as smallest_share
from stored_phones
left join stretch_folds using (recording_id, speaker, stretch)
where kind = 'speech'
order by phone_id
