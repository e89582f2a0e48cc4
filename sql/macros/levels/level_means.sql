-- version: 1
-- `summarise_errors` for a relation like `level_scores`, which is quicker as it lists the levels last.
create or replace macro level_means(scores, kind) as table
with means as (
    select
        feature_set,
        count(*) as n_transitions,
        {
            'sse': sum(columns(scored_levels()).sse),
            'mse_mean': avg(columns(scored_levels()).sse / n_values),
            'mse_std': stddev_samp(columns(scored_levels()).sse / n_values),
            'alone_share': avg(columns(scored_levels()).is_alone::integer)
        } as "\0"
    from query_table(scores)
    where transition_id is not null
    group by feature_set
)

select feature_set, level, reference, n_transitions, score.mse_mean, score.mse_std, score.alone_share
from by_level('means', kind)
