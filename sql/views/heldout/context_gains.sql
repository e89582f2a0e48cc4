-- version: 2
-- key: feature_set, level
-- One row for each feature set and level: how much lower its held-out error is than the biphone's, with all the
-- training data. `coartic build --heldout` fills it.
-- level: As in `heldout_mse_by_level`.
-- gain: The share of the biphone's error that the level removes; below 0, it does worse.
-- gain_low: The lower end of its 95% interval, paired by stretch.
-- gain_high: Its upper end.
with copies as materialized (
    select feature_set, is_current from study_copies
),

uncopied as (
    select feature_set from copies where not is_current
)

select feature_set, level, gain, gain_low, gain_high
from (
    from stored_heldout_gains semi join (from copies where is_current) using (feature_set)
    union all by name
    from heldout_gains('uncopied')
)
