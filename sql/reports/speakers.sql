-- Each speaker's recordings and speech.
select speaker, n_recordings, n_phones, speech_seconds
from speakers
order by speaker
