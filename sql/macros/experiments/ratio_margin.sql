-- version: 1
-- An aggregate: half the 95% interval of sum(total) / sum(size), where each row is an independent unit.
create or replace macro ratio_margin(total, size) as
student_t(nullif(count(*) - 1, 0)) / sum(size) * sqrt(count(*) / nullif(count(*) - 1, 0) * greatest(
    0,
    sum(total * total) - 2 * sum(total) / sum(size) * sum(total * size)
    + (sum(total) / sum(size)) ^ 2 * sum(size * size)
))
