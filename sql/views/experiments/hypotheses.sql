-- version: 2
-- key: experiment, system, utterance
-- One row for each system and test utterance, in each experiment's latest run.
-- experiment: The experiment's name.
-- system: The system under test.
-- utterance: The test utterance, or the token that was classified.
-- fold: The fold that held it out.
-- reference: The phones or words that were said.
-- hypothesis: The phones or words that were recognised.
-- n_tokens: Number of phones or words in the reference.
-- n_substitutions: Number of tokens taken for others.
-- n_deletions: Number of tokens missed.
-- n_insertions: Number of tokens added.
-- n_errors: Substitutions, deletions and insertions together.
select
    experiment,
    system,
    utterance,
    speaker,
    fold,
    coalesce(string_agg(pairs.reference, ' ' order by position), '') as reference,
    coalesce(string_agg(pairs.hypothesis, ' ' order by position), '') as hypothesis,
    count(pairs.reference) as n_tokens,
    count(*) filter (outcome = 'substitution') as n_substitutions,
    count(*) filter (outcome = 'deletion') as n_deletions,
    count(*) filter (outcome = 'insertion') as n_insertions,
    n_substitutions + n_deletions + n_insertions as n_errors,
    is_stale
from hypothesis_pairs as pairs
group by experiment, system, utterance, speaker, fold, is_stale
