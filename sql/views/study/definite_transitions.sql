-- version: 2
-- key: feature_set, quarter
-- One row for each feature set and quarter of the diphones, from the least definite to the most: how much triphones
-- gain over biphones, held out. It takes the transitions whose triphones both have 10 tokens or more, so that
-- neither level lacks data. `coartic build --heldout` fills it.
-- quarter: From 1, the diphones that change least, to 4.
-- n_diphones: Number of diphones.
-- change: The root-mean-square step between their two biphone references, in the speakers' deviations.
-- biphone: The mean held-out error with biphone references.
-- triphone: That with triphone references.
-- gap: The share of the biphone's error that the triphone removes.
-- gap_low: The lower end of its 95% interval, with diphones as units.
-- gap_high: Its upper end.
with copies as materialized (
    select feature_set, is_current from study_copies
),

uncopied as (
    select feature_set from copies where not is_current
)

select feature_set, quarter, n_diphones, n_transitions, change, biphone, triphone, gap, gap_low, gap_high
from (
    from stored_definite_gaps semi join (from copies where is_current) using (feature_set)
    union all by name
    from definite_gaps('uncopied')
)
