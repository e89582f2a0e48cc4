-- version: 1
-- Sums the effects on one side of a transition. A NULL context is the average one. There are no rows if the corpus
-- never has the phone on that side, or lacks a context's symbol.
create or replace macro predicted_side(which_side, own_phone, near_context, far_context) as table
select
    feature_set,
    channel,
    channel_number,
    sum(value) as value,
    sum(break_place) as break_place,
    exp(sum(log_duration)) as duration,
    coalesce(min(n_tokens) filter (effect = 'residual'), 0) as triphone_tokens
from predictor_effects
where side = which_side
    and (phone is null or phone = own_phone)
    and (near is null or near = near_context)
    and (far is null or far = far_context)
group by all
having bool_or(effect = 'phone' and n_tokens > 0)
    and (near_context is null or bool_or(effect = 'near'))
    and (far_context is null or bool_or(effect = 'far'))
