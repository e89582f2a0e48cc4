-- version: 1
-- The rows of `context_gains` for the feature sets in `sets`.
create or replace macro heldout_gains(sets) as table
with paired as (
    select
        feature_set, level, total,
        max(total) filter (level = 'biphone') over (partition by feature_set, stretch_number) as biphone_total
    from stretch_errors(sets)
    where contexts = 'all' and train_share = 1
)

select
    feature_set,
    level,
    1 - sum(total) / nullif(sum(biphone_total), 0) as gain,
    gain - ratio_margin(total, nullif(biphone_total, 0)) as gain_low,
    gain + ratio_margin(total, nullif(biphone_total, 0)) as gain_high
from paired
where level != 'biphone'
group by feature_set, level
