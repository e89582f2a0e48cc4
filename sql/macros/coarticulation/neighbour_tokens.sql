-- version: 1
-- One row for each pooled token of each group, with the phones on either side. Those of one `cell` have the same
-- context. `groups` names a table, view or CTE with `phone_id` and `group_key`.
create or replace macro neighbour_tokens(groups) as table
with members as (
    select distinct phone_id, group_key from query_table(groups)
),

links as materialized (
    select first_phone_id, second_phone_id
    from stored_transitions
    anti join excluded_transitions using (transition_id)
    anti join unshared_transitions using (transition_id)
    where is_pooled and first_phone_id is not null and second_phone_id is not null
),

-- A pause, or a token that is not pooled, is no neighbour; but it can still be the side that is held fixed.
placed as materialized (
    select
        group_key, own.speaker, own.phone, own.stress, own.phone_id, own.start_tick, own.end_tick,
        earlier.phone_id as before_id,
        later.phone_id as after_id,
        { 'phone': own.prev_phone, 'stress': earlier.stress, 'is_neighbour': before_id is not null } as before,
        { 'phone': own.next_phone, 'stress': later.stress, 'is_neighbour': after_id is not null } as after,
        seconds(own.end_tick - own.start_tick) as duration,
        seconds(earlier.end_tick - earlier.start_tick) as before_duration,
        seconds(later.end_tick - later.start_tick) as after_duration
    from members
    inner join stored_phones as own using (phone_id)
    left join links as entering on own.phone_id = entering.second_phone_id
    left join links as leaving on own.phone_id = leaving.first_phone_id
    left join stored_phones as earlier on entering.first_phone_id = earlier.phone_id
    left join stored_phones as later on leaving.second_phone_id = later.phone_id
    where own.is_pooled and coalesce(before_id, after_id) is not null
),

triphones as (
    select
        group_key, phone, stress, count(*) as n_tokens,
        count(*) over (partition by group_key, phone, stress, before) > 1
        and count(*) over (partition by group_key, phone, stress, after) > 1 as is_crossed
    from placed
    group by group_key, phone, stress, before, after
),

-- A word list repeats a few contexts, and seldom varies both sides. Fifths of its tokens stand in for other contexts.
listed as (
    select group_key, phone, stress
    from triphones
    group by all
    having avg(n_tokens) >= 3 and (count(*) < 8 or sum(n_tokens * is_crossed::integer) < sum(n_tokens) / 2)
),

-- A neighbour that only lengthens a phone would put a fixed time at another stage of it. A `stretch` undoes that.
stretched as (
    select
        *,
        avg(duration) over (partition by group_key, phone, stress) as usual_duration,
        avg(duration) over (partition by group_key, phone, stress, before) / usual_duration as before_stretch,
        avg(duration) over (partition by group_key, phone, stress, after) / usual_duration as after_stretch
    from placed
)

select
    placed.*,
    case when listed.phone is not null then phone_id % 5 end as fifth,
    (dense_rank() over (order by placed.group_key, placed.phone, placed.stress, before, after, fifth))::integer as cell
from stretched as placed
left join listed
    on placed.group_key is not distinct from listed.group_key and placed.phone = listed.phone
    and placed.stress is not distinct from listed.stress
