-- version: 2
-- key: system
-- One row for each system of the latest `experiment ptm`: the paper's Table 1.
-- step: The system's place in the paper's order; `best` comes last.
-- system: The classifier.
-- accuracy: The share of words classified rightly.
-- reduction: The share of the errors of `uniphone` that it removes.
-- reduction_margin: Half the width of that figure's 95% interval.
-- paper_accuracy: The paper's figure, on its own Mandarin corpus.
with paper (step, system, paper_accuracy) as (
    values
        (1, 'uniphone', 0.9672), (2, 'triphone', 0.9751), (3, 'pitch', 0.9799), (4, 'duration', 0.9807),
        (5, 'deltas', 0.9874), (6, 'best', null)
),

gains as (
    select system, reduction, reduction_margin
    from paired_differences
    where experiment = 'ptm' and baseline = 'uniphone' and metric = 'word_error'
)

select
    step, system, n_tokens, accuracy, reduction, reduction_margin, paper_accuracy::double as paper_accuracy, is_stale
from error_rates
inner join paper using (system)
left join gains using (system)
where experiment = 'ptm'
