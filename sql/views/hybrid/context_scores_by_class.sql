-- version: 2
-- key: system, variant_class
-- One row for each net and class of variant, in the latest run of `coartic experiment context --rules`.
-- system: The net's name, such as `cd_310`.
-- net: `ci` (context-independent) or `cd` (context-dependent).
-- window_ms: The time that the net sees.
-- variant_class: A rule's class, `unexplained` or `unchanged`.
-- is_automatic: Whether an aligner chose the variants, which are then just the tokens that fit their phone badly.
-- accuracy: The share of tokens whose canonical phone is ranked first.
-- mean_posterior: The canonical phone's mean posterior.
-- posterior_error: The standard error of that mean.
-- mean_rank: The canonical phone's mean rank.
select
    system,
    net,
    window_ms,
    variant_class,
    is_automatic,
    count(*) as n_tokens,
    avg((rank = 1)::integer) as accuracy,
    avg(posterior) as mean_posterior,
    stddev_samp(posterior) / sqrt(count(*)) as posterior_error,
    avg(rank) as mean_rank,
    is_stale
from token_scores
where variant_class is not null
group by system, net, window_ms, variant_class, is_automatic, is_stale
