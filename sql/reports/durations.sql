-- How long each phone lasts: quartiles in seconds, and the median before a pause.
select
    phone, broad_class, is_stressed,
    count(*) as n_tokens,
    quantile_cont(duration, 0.25) as lower,
    median(duration) as median,
    quantile_cont(duration, 0.75) as upper,
    median(duration) filter (next_phone = 'sil') as before_pause
from tokens
where is_pooled
group by all
order by broad_class, phone, is_stressed desc
