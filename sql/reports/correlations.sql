-- The correlation between each pair of levels, over the diphones with at least 10 transitions.
-- if_empty: no diphone has the 10 transitions that the correlations need
select feature_set, level, other_level, n_diphones, correlation, better_share
from level_correlations
where level < other_level
order by feature_set, level, other_level
