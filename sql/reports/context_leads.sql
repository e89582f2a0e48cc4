-- How far the CD net leads the CI net in each way of scoring, from `coartic experiment context`.
-- result: context
select
    scoring, window_ms, ci_accuracy, cd_accuracy, accuracy_lead, accuracy_margin, posterior_lead, posterior_margin,
    rank_lead
from context_leads
order by list_position(['summed', 'own_context', 'with_prior'], scoring), window_ms
