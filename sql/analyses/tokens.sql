-- Each speech phone, with its contexts as indices into `symbol_codes`. Exclusions are the last build's, so that all
-- trees are stale together.
with speaker_codes as (
    select speaker, (row_number() over (order by speaker) - 1)::integer as speaker_code
    from (select distinct speaker from stored_voices)
)

select
    phone_id,
    lefts.code as left_code,
    centres.code as phone_code,
    rights.code as right_code,
    speaker_code,
    is_pooled and phone_id not in (select excluded.phone_id from stored_exclusions as excluded) as is_pooled
from stored_phones
inner join speaker_codes using (speaker)
inner join symbol_codes as lefts on prev_phone = lefts.symbol
inner join symbol_codes as centres on phone = centres.symbol
inner join symbol_codes as rights on next_phone = rights.symbol
where kind = 'speech'
order by phone_id
