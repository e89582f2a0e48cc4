-- The 50 likeliest tracking or alignment errors; look at one with `coartic plot token --id PHONE_ID`.
select recording, start_time, phone, word, measure, value, expected, score, phone_id
from outliers
order by abs(score) desc nulls last, recording, start_time, measure
limit 50
