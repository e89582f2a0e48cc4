-- The 30 utterances whose alignment is most in doubt: check their transcripts first.
select
    rank, recording, speaker, start_time, outcome, doubt, worst_time, n_missing_words,
    left(transcript, 60) as transcript
from doubtful_alignments
order by rank
limit 30
