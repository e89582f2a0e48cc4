-- version: 1
-- key: feature_set, level
-- One row for each feature set and level: how much lower its held-out error is than the biphone's, with all the
-- training data. `coartic build --heldout` fills it.
-- level: As in `heldout_mse_by_level`.
-- gain: The share of the biphone's error that the level removes; below 0, it does worse.
-- gain_low: The lower end of its 95% interval, paired by stretch.
-- gain_high: Its upper end.
with paired as (
    select
        feature_set, level, total,
        max(total) filter (level = 'biphone') over (partition by feature_set, stretch_number) as biphone_total
    from heldout_stretch_errors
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
