-- The error of the transitions from each broad class to each other.
select
    feature_set,
    first_class,
    second_class,
    max(mse) filter (level = 'triphone') as triphone,
    max(mse) filter (level = 'biphone') as biphone,
    max(mse) filter (level = 'tree') as tree,
    max(mse) filter (level = 'monophone') as monophone,
    max(n_values) as n_values
from class_pair_errors
where level != 'none' and level != 'broad_class'
group by all
order by feature_set, first_class, second_class
