-- version: 1
-- `coarticulation_readings` at the rows of `reading_points` that `points` names, from its stored copy if that serves.
create or replace macro corpus_effects_at(points) as table
with copies as materialized (from coarticulation_copies),

uncopied as (select feature_set from copies where not is_current) -- noqa: ST03

select stored.*
from stored_corpus_effects as stored
semi join (from copies where is_current) using (feature_set)
semi join query_table(points) as asked
    on stored.direction = asked.direction
    and case
        when asked.delay = 0 then stored.position = asked.position
        else stored.position is null and stored.distance = abs(asked.delay)
    end
union all by name
from corpus_effects('uncopied', points := points)
