-- version: 1
-- The levels that `score_levels` gives a column each.
create or replace macro scored_levels() as [
    'none', 'triphone', 'whole_triphone', 'tree', 'biphone', 'monophone', 'broad_class'
]
