-- version: 1
-- key: system, scoring, token
-- One row for each net, scoring and held-out canonical phone, in the latest run of `coartic experiment context`.
-- system: The net's name, such as `cd_310`.
-- net: `ci` (context-independent) or `cd` (context-dependent).
-- window_ms: The time that the net sees.
-- scoring: `summed` over all contexts; `own_context`, between the token's true neighbours; or that `with_prior`.
-- token: The token's number, the same for every net.
-- phone: The canonical phone.
-- surface: The phone said in its place; NULL for a deletion, and without rules.
-- variant_class: A rule's class, `unexplained` or `unchanged`; NULL without rules or surface phones.
-- is_automatic: Whether an aligner chose the surface phones.
-- posterior: The canonical phone's posterior, averaged over the token's frames.
-- rank: Its place among all phones and the pause by that average, from 1.
-- best_phone: The phone ranked first.
select
    system,
    net,
    window_ms,
    scoring,
    token,
    recording,
    speaker,
    seconds(start_tick) as start_time,
    seconds(end_tick) as end_time,
    phone,
    surface,
    variant_class,
    is_automatic,
    posterior,
    rank,
    best_phone,
    (select is_stale from result_status where result = 'context') as is_stale
from stored_token_scores
left join stored_nets using (run, system)
left join stored_phone_tokens using (run, token)
where run = (select max(run) from stored_nets)
