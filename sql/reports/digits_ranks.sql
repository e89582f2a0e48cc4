-- What a word pays for its trajectory rank: by the paper's Table 4 at the tuned lambda, and as learnt in the folds.
-- if_empty: run `coartic experiment digits` first
-- result: digits
with bands (term, ranks, reliabilities) as (
    values
        ('from_rank_2', '2', [0.9]), ('from_rank_3', '3', [0.8]), ('from_rank_4', '4 to 5', [0.7, 0.6]),
        ('from_rank_6', '6 to 10', [0.5, 0.4, 0.3, 0.2, 0.1]), ('from_rank_11', '11 up', [0.05])
),

weights as (
    select split_part(system, '/', 1) as models, fold, term, weight
    from tuned_weights
),

lambdas as (
    select models, fold, weight as tuned_lambda
    from weights
    where term = 'rank'
),

costs as (
    select
        models, ranks, tuned_lambda,
        list_avg(reliabilities) as reliability,
        sum(0 - weight) over (partition by models, fold order by reliabilities desc) as learnt
    from weights
    inner join bands using (term)
    inner join lambdas using (models, fold)
)

select
    models,
    ranks,
    avg(tuned_lambda) as "lambda",
    avg(-tuned_lambda * ln(reliability)) as paper_cost,
    avg(learnt) as learnt_cost,
    min(learnt) as lowest,
    max(learnt) as highest
from costs
group by models, ranks, reliability
order by models desc, reliability desc
