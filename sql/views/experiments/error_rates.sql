-- version: 2
-- key: experiment, system
-- One row for each system of each experiment's latest run: its errors, as fractions of the reference tokens.
-- experiment: The experiment's name.
-- system: The system under test.
-- n_utterances: Number of test utterances.
-- n_tokens: Number of phones or words in the references.
-- accuracy: One less the substitutions, deletions and insertions.
-- word_error: Substitutions, deletions and insertions together.
-- substitutions: Tokens taken for others.
-- deletions: Tokens missed.
-- insertions: Tokens added.
-- string_accuracy: The share of utterances with no error.
select
    experiment,
    system,
    count(*) as n_utterances,
    sum(tested.n_tokens)::bigint as n_tokens,
    1 - sum(n_errors) / sum(tested.n_tokens) as accuracy,
    sum(n_errors) / sum(tested.n_tokens) as word_error,
    sum(n_substitutions) / sum(tested.n_tokens) as substitutions,
    sum(n_deletions) / sum(tested.n_tokens) as deletions,
    sum(n_insertions) / sum(tested.n_tokens) as insertions,
    avg((n_errors = 0)::integer) as string_accuracy,
    is_stale
from hypotheses as tested
group by experiment, system, is_stale
