-- version: 3
-- key: feature_set, level, reference, channel
-- One row for each feature set, channel, level and kind of reference: the error pooled over transitions.
with dynamic_scores as (
    select * from level_scores where transition_id is null
),

static_scores as (
    select * from score_levels('studied_sets', reference := 'static') where transition_id is null
)

select feature_set, level, reference, channel, n_fits as n_transitions, score.sse / n_values as mse
from (from by_level('dynamic_scores', 'dynamic') union all by name from by_level('static_scores', 'static'))
inner join stored_channels using (feature_set, channel_number)
