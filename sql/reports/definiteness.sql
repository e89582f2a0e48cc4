-- Are biphones closer to triphones for the most definite transitions? The gap is the share of the biphone's held-out
-- error that the triphone removes, for each quarter of the diphones by how much they change.
-- if_channels: the build stores these errors added up over the default channels
-- if_empty: this needs `coartic build --heldout`, and transitions whose triphones both have 10 tokens
select feature_set, quarter, n_diphones, n_transitions, change, biphone, triphone, gap, gap_low, gap_high
from definite_transitions
order by feature_set, quarter
