-- version: 2
-- Sums the effects on one side of a transition. A NULL context is the average one. There are no rows if the corpus
-- never has the phone on that side, or lacks a context's symbol.
create or replace macro predicted_side(which_side, own_phone, near_context, far_context) as table
with listed as (
    select feature_set, effect, n_tokens, levels, breaks, log_duration
    from stored_effects
    where side = which_side
        and (phone is null or phone = own_phone)
        and (near is null or near = near_context)
        and (far is null or far = far_context)
),

-- With many phones, an unseen pair is not listed, and its effect is the sum of these parts.
parts as (
    select feature_set, effect, 0 as n_tokens, levels, breaks, log_duration
    from stored_effect_parts
    inner join stored_symbol_keys as firsts using (feature_set, side)
    inner join stored_symbol_keys as seconds using (feature_set, side)
    where side = which_side
        and first_key = firsts.symbol_key
        and second_key = seconds.symbol_key
        and firsts.symbol = case when effect = 'across' then near_context else own_phone end
        and seconds.symbol = case when effect = 'near' then near_context else far_context end
),

effects as (
    select * from listed
    union all
    select * from parts anti join listed using (feature_set, effect)
)

select
    feature_set,
    channel,
    channel_number,
    sum(levels[channel_number]) as value,
    sum(breaks[channel_number]) as break_place,
    exp(sum(log_duration)) as duration,
    coalesce(min(n_tokens) filter (effect = 'residual'), 0) as triphone_tokens
from effects
inner join stored_channels using (feature_set)
group by all
having bool_or(effect = 'phone' and n_tokens > 0)
    and (near_context is null or bool_or(effect = 'near'))
    and (far_context is null or bool_or(effect = 'far'))
