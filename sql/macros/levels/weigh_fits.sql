-- version: 1
-- `normalise_fits`, with what each side adds to a `dynamic` or `static` reference, and with what weight.
-- A phone too short to hold a frame counts as one frame, at its fitted level.
create or replace macro weigh_fits(chosen, reference) as table
select
    *,
    case reference
        when 'dynamic' then start_frames
        when 'static' then greatest(first_phone_frames, 1)
        else error('the reference is either dynamic or static')
    end::double as start_weight,
    case when reference = 'dynamic' then end_frames else greatest(second_phone_frames, 1) end::double as end_weight,
    case when reference = 'dynamic' then start_level else first_phone_mean end as start_value,
    case when reference = 'dynamic' then end_level else second_phone_mean end as end_value
from normalise_fits(chosen)
