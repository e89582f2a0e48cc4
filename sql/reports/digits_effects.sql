-- The ranks as an insertion penalty and as a choice of words: their gain with no penalty, and with a tuned one.
-- if_empty: run `coartic experiment digits` first
-- result: digits
select
    system, baseline, reduction, reduction_margin, by_length, by_choice,
    more_deletions, more_insertions, more_substitutions
from rescoring_effects
where search in ('unpenalised', 'one_pass', 'confidence', 'ranks')
order by models desc, list_position(['unpenalised', 'one_pass', 'confidence', 'ranks'], search), weight
