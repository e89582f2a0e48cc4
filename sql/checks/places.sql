-- One row for each recording: whether its speech has its place in syllables and phrases that exist.
-- A warehouse of an earlier release has no places until it is built again.
select
    recording_id,
    count(*) filter (
        kind = 'speech' and places.phone_id is null and exists (from stored_steps where step = 'syllables')
    ) as unplaced,
    count(*) filter (
        places.syllable_id is distinct from syllables.syllable_id or places.phrase_id is distinct from phrases.phrase_id
    ) as without_unit
from stored_phones as phones
left join stored_places as places on phones.phone_id = places.phone_id
left join stored_syllables as syllables on places.syllable_id = syllables.syllable_id
left join stored_phrases as phrases on places.phrase_id = phrases.phrase_id
group by recording_id
