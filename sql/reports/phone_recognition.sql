-- Phone recognition with a flat grammar, from the latest `coartic experiment phones`.
-- result: phones
select system, n_utterances, n_tokens, accuracy, substitutions, deletions, insertions
from error_rates
where experiment = 'phones'
order by system
