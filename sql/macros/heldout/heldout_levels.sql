-- version: 1
-- The levels whose held-out errors a build stores.
create or replace macro heldout_levels() as [
    'monophone', 'broad_class', 'biphone', 'triphone', 'backoff', 'tree', 'refitted_tree', 'predicted',
    'predicted_timing'
]
