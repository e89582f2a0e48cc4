-- Table III: the error of the transitions that leave each broad class, easiest first. Groups of one flatter
-- `triphone`, so the order is that of its held-out error, or without `--heldout` that of `tree`.
select
    feature_set,
    broad_class,
    max(mse) filter (level = 'triphone') as triphone,
    max(mse) filter (level = 'biphone') as biphone,
    max(mse) filter (level = 'tree') as tree,
    max(mse) filter (level = 'monophone') as monophone,
    max(n_values) as n_values,
    max(alone_share) filter (level = 'triphone') as alone_share,
    max(heldout_mse) filter (level = 'triphone') as heldout_triphone
from (from class_errors union all by name select null::double as alone_share, null::double as heldout_mse where false)
where direction = 'from' and level != 'none' and level != 'broad_class'
group by all
order by feature_set, heldout_triphone, tree
