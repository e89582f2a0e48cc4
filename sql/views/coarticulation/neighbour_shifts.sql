-- version: 1
-- key: feature_set, channel, phone, direction, neighbour
-- One row for each studied channel, phone, direction and neighbour: which way it moves the phone's midpoint.
-- neighbour: The phone before, or for `anticipation` the phone after. For `both`, the two, as in `a_i`.
-- shift: The midpoint beside this neighbour less that beside the others, with the other side held fixed, in `unit`.
-- shift_low: The lower end of its 95% interval, with tokens as units.
-- shift_high: The upper end.
-- unit: The channel's unit, if any.
with _tokens as materialized (from neighbour_tokens('whole_corpus')), -- noqa: ST03

_cases as materialized (from neighbour_designs('_tokens')),

_points as (from reading_points where position = 0.5), -- noqa: ST03

_sums as (from neighbour_sums('_tokens', '_points')), -- noqa: ST03

shifts as (
    select
        slot, phone, direction, neighbour,
        sum(n)::bigint as n_tokens,
        sum(residual * deviation) / sum(leverage) as shift,
        student_t(n_tokens - 1) * sqrt(sum(leverage * variance * deviation * deviation)) / sum(leverage) as margin
    from neighbour_contrasts('_cases', '_points', '_sums')
    inner join _cases using (cell, source)
    group by slot, phone, direction, neighbour
)

select
    feature_set, channel, phone, direction, neighbour, n_tokens,
    shift, shift - margin as shift_low, shift + margin as shift_high, unit
from shifts
inner join studied_channels using (slot)
inner join stored_channels using (feature_set, channel)
