-- Table IV: the error of the transitions that enter each broad class.
select
    feature_set,
    broad_class,
    max(mse) filter (level = 'triphone') as triphone,
    max(mse) filter (level = 'biphone') as biphone,
    max(mse) filter (level = 'tree') as tree,
    max(mse) filter (level = 'monophone') as monophone,
    max(n_values) as n_values
from class_errors
where direction = 'to' and level != 'none' and level != 'broad_class'
group by all
order by feature_set, triphone
