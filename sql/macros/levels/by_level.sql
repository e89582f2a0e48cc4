-- version: 1
-- Turns a relation with a column for each of `scored_levels` into one with a row for each, whose value is `score`.
-- The level `none` has its `own` reference. It and `whole_triphone` have no static one.
create or replace macro by_level(scores, kind) as table
select *, case when kind = 'dynamic' and level = 'none' then 'own' else kind end as reference
from (unpivot query_table(scores) on columns(scored_levels()) into name level value score)
where score.sse is not null and (kind = 'dynamic' or level not in ('none', 'whole_triphone'))
