-- version: 1
-- The rows of `transition_errors` that a relation like `level_scores` holds.
create or replace macro transition_rows(scores, kind) as table
select feature_set, level, reference, transition_id, score.sse, n_values, score.sse / n_values as mse, score.is_alone
from by_level(scores, kind)
where transition_id is not null
