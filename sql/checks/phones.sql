-- One row for each recording: whether its phones repeat, lack their word, overlap, or have unlikely durations.
with sequenced as (
    select
        recording_id, word_id, kind, start_tick, end_tick,
        count(*) over (partition by phone_id) as copies,
        lag(end_tick, 1, 0) over (partition by recording_id, speaker, audio_channel order by start_tick) as previous_end
    from stored_phones
)

select
    recording_id,
    max(copies) as copies,
    count(*) filter (duration is null) as without_recording,
    count(*) filter (word_id not in (select stored_words.word_id from stored_words) and word_id is not null)
        as without_word,
    count(*) filter (end_tick <= start_tick or start_tick < previous_end or end_tick > duration) as out_of_order,
    max(seconds(end_tick - start_tick)) filter (kind = 'speech') as longest_seconds,
    median(seconds(end_tick - start_tick)) filter (kind = 'speech') as median_seconds
from sequenced
left join stored_recordings using (recording_id)
group by recording_id
