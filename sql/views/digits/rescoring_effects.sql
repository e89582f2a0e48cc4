-- version: 1
-- key: system
-- One row for each system of the latest `experiment digits`, beside the one that it starts from. It parts what an
-- insertion penalty can do, which is to change the number of words, from a better choice among words.
-- system: The system's name.
-- baseline: `unpenalised/0` for `one_pass`, which adds a tuned penalty to it, and for `unpenalised`; else `one_pass`.
-- models: The kind of HMM, in both systems.
-- search: The system's search.
-- weight: α or λ in a sweep; NULL where the weights were tuned on training speakers.
-- reduction: The share of the baseline's wrong strings that the system removes.
-- reduction_margin: Half the width of that figure's 95% interval.
-- by_length: The part of `reduction` from strings in which the two systems heard different numbers of words.
-- by_choice: The rest of `reduction`, from strings in which they heard as many.
-- more_deletions: The system's deletions less the baseline's, in words.
-- more_insertions: The same for insertions.
-- more_substitutions: The same for substitutions.
with systems as (
    select
        system, models, search, weight,
        models || case when search in ('one_pass', 'unpenalised') then '/unpenalised/0' else '/one_pass' end as baseline
    from rescoring_accuracy
),

strings as materialized (
    select
        system, utterance, n_deletions, n_insertions, n_substitutions,
        (n_errors > 0)::integer as wrong,
        n_insertions - n_deletions as extra_words
    from hypotheses
    where experiment = 'digits'
),

changes as (
    select
        systems.system, baseline, models, search, weight,
        sum((base.wrong - own.wrong) * (base.extra_words != own.extra_words)::integer)
        / nullif(sum(base.wrong), 0) as by_length,
        sum((base.wrong - own.wrong) * (base.extra_words = own.extra_words)::integer)
        / nullif(sum(base.wrong), 0) as by_choice,
        sum(own.n_deletions - base.n_deletions)::bigint as more_deletions,
        sum(own.n_insertions - base.n_insertions)::bigint as more_insertions,
        sum(own.n_substitutions - base.n_substitutions)::bigint as more_substitutions
    from systems
    inner join strings as own on systems.system = own.system
    inner join strings as base on systems.baseline = base.system and own.utterance = base.utterance
    group by all
)

select
    system, baseline, models, search, weight, reduction, reduction_margin, by_length, by_choice,
    more_deletions, more_insertions, more_substitutions, is_stale
from changes
inner join paired_differences using (system, baseline)
where experiment = 'digits' and metric = 'string_error'
