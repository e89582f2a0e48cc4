-- version: 1
-- `pool_diphones` for a relation like `level_scores`, which is quicker as it lists the levels last.
create or replace macro diphone_means(scores, kind) as table
with means as (
    select
        feature_set, first_phone, second_phone,
        count(*) as n_transitions,
        sum(n_values)::bigint as total_values,
        {
            'sse': sum(columns(scored_levels()).sse),
            'mse_mean': avg(columns(scored_levels()).sse / n_values),
            'alone_share': avg(columns(scored_levels()).is_alone::integer)
        } as "\0"
    from query_table(scores)
    where transition_id is not null
    group by feature_set, first_phone, second_phone
)

select
    feature_set, level, reference, first_phone, second_phone, n_transitions,
    total_values as n_values, score.sse / total_values as mse, score.mse_mean, score.alone_share
from by_level('means', kind)
