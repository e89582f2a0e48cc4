-- version: 2
-- key: experiment, system, reference, hypothesis
-- One row for each system and pair of what was said and what was recognised, in each experiment's latest run.
-- experiment: The experiment's name.
-- system: The system under test.
-- reference: The phone or word that was said; NULL for insertions.
-- hypothesis: The phone or word that was recognised; NULL for deletions.
-- outcome: `hit`, `substitution`, `deletion` or `insertion`.
-- share: The fraction of the reference's tokens, or of all insertions.
select
    experiment,
    system,
    reference,
    hypothesis,
    outcome,
    count(*) as n_tokens,
    count(*) / sum(count(*)) over (partition by experiment, system, reference) as share,
    is_stale
from hypothesis_pairs
where outcome != 'empty'
group by experiment, system, reference, hypothesis, outcome, is_stale
