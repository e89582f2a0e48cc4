-- Table II: the diphones that biphone references fit better than the tree's, and nearly as well as the triphone's.
-- if_empty: no diphone with 10 transitions or more meets the conditions of Table II
select feature_set, first_class, second_class, first_phone, second_phone, triphone, biphone, tree, n_values
from diphone_levels
where is_biphone_win
order by feature_set, triphone
