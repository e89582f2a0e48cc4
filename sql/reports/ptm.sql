-- Table 1: words classified by trajectory models, and the errors saved with 95% margins, from `experiment ptm`.
-- if_empty: run `coartic experiment ptm` first
-- result: ptm
select system, n_tokens, accuracy, reduction, reduction_margin, paper_accuracy
from ptm_accuracy
order by step
