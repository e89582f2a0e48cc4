-- version: 3
-- key: system
-- One row for each net of the latest run of `coartic experiment context`, and one for its Gaussian triphones.
-- system: The net's name, such as `cd_310`, or `triphone`.
-- net: `ci` (context-independent) or `cd` (context-dependent).
-- window_ms: The time that the net sees.
-- n_outputs: The net's outputs.
-- n_weights: The net's weights.
-- accuracy: The share of tokens whose canonical phone is ranked first, with a CD net summed over its contexts.
-- mean_posterior: The canonical phone's mean posterior.
-- mean_rank: The canonical phone's mean rank.
-- recognition_accuracy: Phone accuracy with a flat grammar and no given boundaries, less insertions.
-- epochs: The passes over the training frames; NULL for a net of format 1.
with classified as (
    select
        system,
        count(*) as n_tokens,
        avg((rank = 1)::integer) as accuracy,
        avg(posterior) as mean_posterior,
        avg(rank) as mean_rank
    from token_scores
    group by system
),

nets as (
    select * from stored_nets
    where run = (select max(run) from stored_nets)
),

recognised as (
    select system, accuracy as recognition_accuracy
    from error_rates
    where experiment = 'context'
)

select
    system,
    net,
    window_ms,
    n_outputs,
    n_weights,
    n_tokens,
    accuracy,
    mean_posterior,
    mean_rank,
    recognition_accuracy,
    epochs,
    (select is_stale from result_status where result = 'context') as is_stale
from nets
inner join classified using (system)
full join recognised using (system)
