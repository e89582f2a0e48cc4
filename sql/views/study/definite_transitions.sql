-- version: 1
-- key: feature_set, quarter
-- One row for each feature set and quarter of the diphones, from the least definite to the most: how much triphones
-- gain over biphones, held out. It takes the transitions whose triphones both have 10 tokens or more, so that
-- neither level lacks data.
-- quarter: From 1, the diphones that change least, to 4.
-- n_diphones: Number of diphones.
-- change: The root-mean-square step between their two biphone references, in the speakers' deviations.
-- biphone: The mean held-out error with biphone references.
-- triphone: That with triphone references.
-- gap: The share of the biphone's error that the triphone removes.
-- gap_low: The lower end of its 95% interval, with diphones as units.
-- gap_high: Its upper end.
with frequent as materialized (
    select transition_id, first_phone, second_phone
    from transitions
    where is_pooled
    qualify count(*) over (partition by before_phone, first_phone, second_phone) >= 10
        and count(*) over (partition by first_phone, second_phone, after_phone) >= 10
),

steps as (
    select feature_set, first_phone, second_phone, channel_number, avg(end_level - start_level) as step
    from normalised_fits
    inner join frequent using (transition_id)
    semi join studied_channels using (feature_set, channel_number)
    group by all
),

changes as (
    select feature_set, first_phone, second_phone, sqrt(avg(step * step)) as change
    from steps
    group by all
),

diphones as (
    select
        feature_set, change,
        ntile(4) over (partition by feature_set order by change, first_phone, second_phone) as quarter,
        count(*) as n_transitions,
        sum(at_biphone.mse) as biphone_total,
        sum(at_triphone.mse) as triphone_total
    from heldout_level_errors('biphone_keys') as at_biphone
    inner join heldout_level_errors('triphone_keys') as at_triphone using (feature_set, transition_id)
    inner join frequent using (transition_id)
    left join changes using (feature_set, first_phone, second_phone)
    group by feature_set, first_phone, second_phone, change
)

select
    feature_set,
    quarter,
    count(*) as n_diphones,
    sum(diphones.n_transitions)::bigint as n_transitions,
    avg(diphones.change) as change,
    sum(biphone_total) / sum(diphones.n_transitions) as biphone,
    sum(triphone_total) / sum(diphones.n_transitions) as triphone,
    1 - triphone / nullif(biphone, 0) as gap,
    gap - ratio_margin(triphone_total, nullif(biphone_total, 0)) as gap_low,
    gap + ratio_margin(triphone_total, nullif(biphone_total, 0)) as gap_high
from diphones
group by feature_set, quarter
