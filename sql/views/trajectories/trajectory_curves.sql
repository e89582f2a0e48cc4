-- version: 1
-- key: feature_set, tier, label, channel, degree, time
-- One row for each phone or word, channel, degree and twentieth of its time: quartiles over its tokens' polynomials.
-- A token counts if the channel is defined in more frames than the degree.
-- tier: `phones` or `words`.
-- label: The phone or word.
-- degree: The polynomials' degree.
-- time: From 0 at the token's first frame to 1 at its last.
-- lower: The lower quartile, in the channel's unit.
-- median: The median.
-- upper: The upper quartile.
with points as (
    select feature_set, tier, label, channel, degree, coefficients, unnest(range(21)) / 20 as time
    from trajectories
    where n_values > degree
),

quartiles as (
    select
        feature_set, tier, label, channel, degree, time,
        count(*) as n_tokens,
        quantile_cont(polynomial_at(coefficients, time), [0.25, 0.5, 0.75]) as levels
    from points
    group by all
)

select
    feature_set, tier, label, channel, degree, time, n_tokens,
    levels[1] as lower, levels[2] as median, levels[3] as upper
from quartiles
