-- Isolated words by net and lexicon, from `coartic experiment words`.
-- result: words
select system, n_tokens, accuracy
from error_rates
where experiment = 'words'
order by split_part(system, '_', 2), system desc
