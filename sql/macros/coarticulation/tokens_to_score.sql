-- version: 1
-- `whole_corpus`, or no rows if `sets` has none, so that no frame is read when stored copies serve.
create or replace macro tokens_to_score(sets) as table
from whole_corpus
where exists (select 1 from query_table(sets))
