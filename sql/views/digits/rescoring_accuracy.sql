-- version: 3
-- key: system
-- One row for each system of the latest `experiment digits`. The rows of `linear` are the paper's Table 3, and
-- those of `confidence` its Table 5.
-- system: The system's name: its models, its search and any fixed weight.
-- models: `uniphone` (whole-word HMMs), `triphone` (tri-word HMMs) or `adapted` (adapted to the speaker).
-- search: `one_pass`, `linear`, `confidence`, `ranks`, `duration`, `posterior` or `unpenalised`.
-- weight: α or λ in a sweep; NULL where the weights were tuned on training speakers.
-- n_utterances: Number of test strings.
-- string_accuracy: The share of strings with no error.
-- word_error: Deletions, insertions and substitutions together, as a fraction of the words said.
-- deletions: Words missed.
-- insertions: Words added.
-- substitutions: Words taken for others.
-- reduction: The share of the wrong strings of `one_pass`, with the same models, that it removes.
-- reduction_margin: Half the width of that figure's 95% interval.
with gains as (
    select system, reduction, reduction_margin
    from paired_differences
    where experiment = 'digits' and metric = 'string_error' and baseline = split_part(system, '/', 1) || '/one_pass'
)

select
    system,
    split_part(system, '/', 1) as models,
    split_part(system, '/', 2) as search,
    try_cast(split_part(system, '/', 3) as double) as weight,
    n_utterances,
    string_accuracy,
    word_error,
    deletions,
    insertions,
    substitutions,
    reduction,
    reduction_margin,
    is_stale
from error_rates
left join gains using (system)
where experiment = 'digits'
