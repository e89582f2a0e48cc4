-- version: 1
-- key: feature_set, first_phone, second_phone
-- One row for each feature set and diphone, with its pooled error at each level side by side (dynamic references).
-- Figures 1 to 4 plot these columns against each other.
-- first_class: The first phone's broad class.
-- second_class: The second phone's broad class.
-- triphone: The error with triphone references.
-- tree: The error with the tree's references.
-- biphone: The error with biphone references.
-- monophone: The error with monophone references.
-- is_frequent: Whether it has the 10 transitions that the figures and Table II ask for.
-- is_biphone_win: Whether biphone references beat the tree's and are nearer the triphone's than they are in Table I.
with diphones as (
    select
        feature_set,
        first_phone,
        second_phone,
        max(n_transitions) as n_transitions,
        max(n_values) as n_values,
        max(mse) filter (level = 'triphone') as triphone,
        max(mse) filter (level = 'tree') as tree,
        max(mse) filter (level = 'biphone') as biphone,
        max(mse) filter (level = 'monophone') as monophone,
        max(mse_mean) filter (level = 'biphone') - max(mse_mean) filter (level = 'triphone') as gap
    from dynamic_diphone_errors
    where level != 'none' and level != 'broad_class'
    group by all
)

select
    feature_set,
    first_phone,
    second_phone,
    firsts.broad_class as first_class,
    seconds.broad_class as second_class,
    n_transitions,
    n_values,
    triphone,
    tree,
    biphone,
    monophone,
    n_transitions >= 10 as is_frequent,
    -- The margin keeps rounding from deciding where both levels make the same groups.
    is_frequent and biphone < tree - 1e-9
    and biphone - triphone < sum(gap * n_transitions) over corpus / sum(n_transitions) over corpus as is_biphone_win
from diphones
left join context_classes as firsts on first_phone = firsts.phone
left join context_classes as seconds on second_phone = seconds.phone
window corpus as (partition by feature_set)
