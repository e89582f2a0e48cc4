-- The error at each context size (Table I). `mse_mean` favours small groups, so compare levels by `heldout_mse`, which
-- `coartic build --heldout` adds.
with heldout as (
    select feature_set, level, mse_mean as heldout_mse
    from heldout_mse_by_level
    -- The held-out study grows the ordinary tree, whose error says nothing of another.
    where train_share = 1 and contexts = 'all' and (level != 'tree' or feature_set in (
        select trees.feature_set from stored_clusterings as trees
        where is_tree_level and clustering = 'default' and not (definition ->> 'with_deltas')::boolean
    ))
)

select feature_set, level, n_transitions, mse_mean, mse_std, alone_share, heldout_mse
from mse_by_level
left join heldout using (feature_set, level)
where reference != 'static'
order by feature_set, mse_mean
