-- version: 2
-- key: experiment, system, utterance, position
-- One row for each step of the alignment between a reference and a hypothesis, in each experiment's latest run.
-- experiment: The experiment's name.
-- system: The system under test.
-- utterance: The test utterance, or the token that was classified.
-- fold: The fold that held it out.
-- position: The step's place in the utterance, from 0.
-- reference: The phone or word that was said; NULL for an insertion.
-- hypothesis: The phone or word that was recognised; NULL for a deletion.
-- outcome: `hit`, `substitution`, `deletion`, `insertion`, or `empty` where nothing was said or recognised.
select
    experiment,
    system,
    utterance,
    speaker,
    fold,
    position,
    reference,
    hypothesis,
    case
        when reference = hypothesis then 'hit'
        when reference != hypothesis then 'substitution'
        when reference is not null then 'deletion'
        when hypothesis is not null then 'insertion'
        else 'empty'
    end as outcome,
    is_stale
from stored_hypothesis_pairs
inner join experiment_runs using (run)
where is_latest
