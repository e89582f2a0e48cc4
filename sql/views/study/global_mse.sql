-- version: 1
-- key: feature_set, level, classes
-- One row for each feature set, level and kind of class: the plain mean of the classes' dynamic errors (equation 5).
-- classes: `diphones`, `class pairs`, `first classes` or `second classes`.
-- n_classes: Number of such classes.
-- mse_mean: Mean over the classes of each class's pooled error.
-- mse_std: Their sample deviation.
with pooled as (
    select
        feature_set,
        level,
        case
            when grouping(first_phone) = 0 then 'diphones'
            when grouping(firsts.broad_class) = 1 then 'second classes'
            when grouping(seconds.broad_class) = 1 then 'first classes'
            else 'class pairs'
        end as classes,
        sum(mse * n_values) / sum(n_values) as mse
    from dynamic_diphone_errors
    left join context_classes as firsts on first_phone = firsts.phone
    left join context_classes as seconds on second_phone = seconds.phone
    group by feature_set, level, grouping sets (
        (first_phone, second_phone), (firsts.broad_class, seconds.broad_class), firsts.broad_class, seconds.broad_class
    )
)

select feature_set, level, classes, count(*) as n_classes, avg(mse) as mse_mean, stddev_samp(mse) as mse_std
from pooled
group by all
