-- version: 1
-- Names a context by its number of training tokens.
create or replace macro context_kind(training_tokens) as
case when training_tokens = 0 then 'unseen' when training_tokens < 3 then 'rare' else 'seen' end
