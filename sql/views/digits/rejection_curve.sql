-- version: 2
-- key: system, measure, threshold
-- One row for each system of the latest `experiment digits`, confidence measure and twentieth of the strings: the
-- errors left once the least confident are rejected. Strings of equal confidence go together.
-- system: The system whose results are judged.
-- measure: `weakest_word`, the lowest trajectory posterior of its words; or `string_posterior`, among its rivals.
-- threshold: The lowest confidence that is accepted.
-- rejected: The share of strings rejected.
-- string_error: The share of accepted strings that are wrong.
-- word_error: Errors in the accepted strings, as a fraction of their words.
with judged as (
    select system, measure, confidence, n_tokens, n_errors
    from stored_confidences
    inner join experiment_runs using (run)
    inner join hypotheses using (experiment, system, utterance)
    where is_latest
),

thresholds as (
    select distinct
        system,
        measure,
        confidence as threshold,
        1 - count(*) over accepted / count(*) over (partition by system, measure) as rejected,
        avg((n_errors > 0)::integer) over accepted as string_error,
        sum(n_errors) over accepted / sum(n_tokens) over accepted as word_error
    from judged
    window accepted as (partition by system, measure order by confidence desc)
)

select
    system, measure, threshold, rejected, string_error, word_error,
    (select is_stale from result_status where result = 'digits') as is_stale
from thresholds
qualify rejected = min(rejected) over (partition by system, measure, floor(rejected * 20 + 1e-9))
