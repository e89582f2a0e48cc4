-- The words that have no pronunciation, commonest first.
select word, n_tokens, n_recordings, first_recording
from missing_words
order by n_tokens desc, word
