-- version: 1
-- key: scoring, window_ms
-- One row for each scoring and window that has both nets, in the latest run of `coartic experiment context`: how far
-- the CD net leads the CI net on the same tokens. The 95% intervals take recordings as the units of sampling.
-- scoring: `summed` over all contexts; `own_context`, between the token's true neighbours; or that `with_prior`.
-- window_ms: The time that the nets see.
-- ci_accuracy: The share of tokens whose canonical phone the CI net ranks first.
-- cd_accuracy: The same for the CD net.
-- accuracy_lead: The CD net's share less the CI net's.
-- accuracy_margin: Half the width of the interval about that lead; NULL with one recording.
-- posterior_lead: The CD net's mean posterior of the canonical phone, less the CI net's.
-- posterior_margin: Half the width of the interval about that lead; NULL with one recording.
-- rank_lead: The CI net's mean rank of the canonical phone, less the CD net's.
with by_recording as (
    select
        scoring, window_ms, cd.recording, cd.is_stale,
        count(*) as size,
        count_if(ci.rank = 1) as ci_right,
        count_if(cd.rank = 1) as cd_right,
        sum(cd.posterior - ci.posterior) as posterior_gain,
        sum(ci.rank - cd.rank) as rank_gain
    from token_scorings as ci
    inner join token_scorings as cd using (scoring, window_ms, token)
    where ci.net = 'ci' and cd.net = 'cd'
    group by scoring, window_ms, cd.recording, cd.is_stale
)

select
    scoring, window_ms,
    sum(size)::bigint as n_tokens,
    sum(ci_right) / n_tokens as ci_accuracy,
    sum(cd_right) / n_tokens as cd_accuracy,
    cd_accuracy - ci_accuracy as accuracy_lead,
    ratio_margin(cd_right - ci_right, size) as accuracy_margin,
    sum(posterior_gain) / n_tokens as posterior_lead,
    ratio_margin(posterior_gain, size) as posterior_margin,
    sum(rank_gain) / n_tokens as rank_lead,
    is_stale
from by_recording
group by scoring, window_ms, is_stale
