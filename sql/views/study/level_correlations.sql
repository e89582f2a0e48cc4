-- version: 1
-- key: feature_set, level, other_level
-- One row for each feature set and ordered pair of levels: how their errors go together over the diphones that have
-- at least 10 transitions, with dynamic references.
-- other_level: The level compared with.
-- n_diphones: Number of such diphones.
-- correlation: Pearson's correlation of the diphones' pooled errors.
-- better_share: The share of diphones whose error is lower at `level` than at `other_level`.
with frequent as materialized (
    select feature_set, level, first_phone, second_phone, mse
    from dynamic_diphone_errors
    where n_transitions >= 10
)

select
    feature_set,
    own.level,
    other.level as other_level,
    count(*) as n_diphones,
    nullif(corr(own.mse, other.mse), 'nan') as correlation,
    avg((own.mse < other.mse - 1e-9)::integer) as better_share
from frequent as own
inner join frequent as other using (feature_set, first_phone, second_phone)
where own.level != other.level
group by all
