-- Each speaker's vowels: median formants at the midpoint, in Hz and Lobanov units. Needs the feature set formants.
select
    speaker, phone, ipa, is_stressed,
    count(f1) as n_tokens,
    median(f1) as f1, median(f2) as f2, median(f3) as f3,
    median(f1_lobanov) as f1_lobanov, median(f2_lobanov) as f2_lobanov
from vowels
where is_pooled
group by speaker, phone, ipa, is_stressed
order by speaker, is_stressed desc, phone
