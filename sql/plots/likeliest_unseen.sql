-- Of the triphones that the corpus lacks, the one whose two diphones are commonest; failing that, one that it has.
-- A parameter that is NULL allows any phone.
with diphones as (
    select first_phone, second_phone, count(*) as n_transitions
    from transitions
    group by all
),

seen as (
    select distinct prev_phone, phone, next_phone from phones
)

select entering.first_phone, entering.second_phone, leaving.second_phone
from diphones as entering
inner join diphones as leaving on entering.second_phone = leaving.first_phone
left join seen on (entering.first_phone, entering.second_phone, leaving.second_phone) = (prev_phone, phone, next_phone)
where
    entering.second_phone != 'sil'
    and coalesce(entering.first_phone = $left, true)
    and coalesce(entering.second_phone = $phone, true)
    and coalesce(leaving.second_phone = $right, true)
order by seen.phone is null desc, entering.n_transitions * leaving.n_transitions desc, 1, 2, 3
limit 1
