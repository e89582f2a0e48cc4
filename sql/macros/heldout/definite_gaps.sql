-- version: 1
-- The rows of `definite_transitions` for the feature sets in `sets`.
create or replace macro definite_gaps(sets) as table
with common as (
    select feature_set, transition_id, speaker, first_phone, second_phone
    from transitions
    cross join query_table(sets)
    where is_pooled
    qualify count(*) over (partition by feature_set, before_phone, first_phone, second_phone) >= 10
        and count(*) over (partition by feature_set, first_phone, second_phone, after_phone) >= 10
),

frequent as materialized (
    select common.*, biphone, triphone
    from studied_heldout_rows(sets)
    inner join common using (feature_set, transition_id)
    where train_share = 1
),

steps as (
    select feature_set, first_phone, second_phone, channel_number, avg(end_level - start_level) as step
    from normalise_fits('frequent')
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
        sum(biphone) as biphone_total,
        sum(triphone) as triphone_total
    from frequent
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
