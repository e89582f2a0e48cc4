-- version: 1
-- An aggregate: the margin of a weighted mean of independent figures, from their own margins.
create or replace macro mean_margin(margin, weight) as
sqrt(sum((weight * margin) ^ 2)) / sum(case when margin is not null then weight end)
