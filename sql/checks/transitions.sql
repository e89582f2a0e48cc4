-- One row for each recording: whether its transitions repeat, or disagree with their phones.
with linked as (
    select
        transitions.recording_id,
        count(*) over (partition by transition_id) as copies,
        (first_phone_id is not null and firsts.end_tick is distinct from boundary_tick)
        or (second_phone_id is not null and seconds.start_tick is distinct from boundary_tick) as is_adrift,
        first_start_tick < boundary_tick and boundary_tick < second_end_tick as is_ordered
    from stored_transitions as transitions
    left join stored_phones as firsts on first_phone_id = firsts.phone_id
    left join stored_phones as seconds on second_phone_id = seconds.phone_id
)

select
    recording_id,
    max(copies) as copies,
    count(*) filter (is_adrift) as without_phones,
    count(*) filter (not is_ordered) as out_of_order
from linked
group by recording_id
