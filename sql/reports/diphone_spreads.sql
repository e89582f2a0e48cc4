-- The mean and deviation of the diphones' errors, and their correlation with the biphone's, as rare ones are left out.
select feature_set, min_transitions, level, n_diphones, mse_mean, mse_std, biphone_correlation
from diphone_spreads
order by feature_set, min_transitions, mse_mean
