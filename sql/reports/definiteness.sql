-- Are biphones closer to triphones for the most definite transitions? The gap is the share of the biphone's held-out
-- error that the triphone removes, for each quarter of the diphones by how much they change.
-- if_empty: no transition has the 10 tokens of both its triphones that this needs; build a larger corpus
select feature_set, quarter, n_diphones, n_transitions, change, biphone, triphone, gap, gap_low, gap_high
from definite_transitions
order by feature_set, quarter
