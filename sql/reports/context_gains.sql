-- The share of the biphone's held-out error that each other level removes, with 95% intervals.
-- if_channels: the build stores these errors added up over the default channels
-- if_empty: this warehouse has no held-out study; add it with `coartic build CORPUS --heldout`
select feature_set, level, gain, gain_low, gain_high
from context_gains
order by feature_set, gain desc, level
