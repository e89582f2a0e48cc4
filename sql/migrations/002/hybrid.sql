-- How a net's outputs were made into a phone's posterior: 'summed', 'own_context' or 'with_prior'.
alter table stored_token_scores add column scoring varchar default 'summed';
-- The passes over the training frames. Format 1 kept them only in the run's settings.
alter table stored_nets add column epochs float;
