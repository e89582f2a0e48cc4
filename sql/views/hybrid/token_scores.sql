-- version: 3
-- key: system, token
-- One row for each net and held-out canonical phone, in the latest run of `coartic experiment context`. A CD
-- net is summed over its contexts; `token_scorings` has the other scorings too.
-- system: The net's name, such as `cd_310`.
-- net: `ci` (context-independent) or `cd` (context-dependent).
-- window_ms: The time that the net sees.
-- token: The token's number, the same for every net.
-- phone: The canonical phone.
-- surface: The phone said in its place; NULL for a deletion, and without rules.
-- variant_class: A rule's class, `unexplained` or `unchanged`; NULL without rules or surface phones.
-- is_automatic: Whether an aligner chose the surface phones.
-- posterior: The canonical phone's posterior, averaged over the token's frames.
-- rank: Its place among all phones and the pause by that average, from 1.
-- best_phone: The phone ranked first.
select
    system, net, window_ms, token, recording, speaker, start_time, end_time, phone, surface, variant_class,
    is_automatic, posterior, rank, best_phone, is_stale
from token_scorings
where scoring = 'summed'
