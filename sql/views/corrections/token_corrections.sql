-- version: 2
-- key: phone_id
-- One row for each token with a correction in force, and a column for each measure: NULL where it is not corrected.
-- f0: F0 at the midpoint, in Hz.
-- f1: F1 at the midpoint, in Hz.
-- f2: F2 at the midpoint, in Hz.
-- f3: F3 at the midpoint, in Hz.
-- f4: F4 at the midpoint, in Hz.
-- fave_f1: F1 at FAVE's point, in Hz.
-- fave_f2: F2 at FAVE's point, in Hz.
-- fave_f3: F3 at FAVE's point, in Hz.
-- b1: The bandwidth of F1 at the midpoint, in Hz.
-- b2: The bandwidth of F2 at the midpoint, in Hz.
-- b3: The bandwidth of F3 at the midpoint, in Hz.
-- b4: The bandwidth of F4 at the midpoint, in Hz.
-- vot: Voice onset time, in seconds.
-- burst_time: The burst, in seconds from the start of the recording.
-- is_excluded: Whether the token is excluded.
-- note: Its notes, joined by semicolons.
select
    phone_id,
    max(value) filter (measure = 'f0') as f0,
    max(value) filter (measure = 'f1') as f1,
    max(value) filter (measure = 'f2') as f2,
    max(value) filter (measure = 'f3') as f3,
    max(value) filter (measure = 'f4') as f4,
    max(value) filter (measure = 'fave_f1') as fave_f1,
    max(value) filter (measure = 'fave_f2') as fave_f2,
    max(value) filter (measure = 'fave_f3') as fave_f3,
    max(value) filter (measure = 'b1') as b1,
    max(value) filter (measure = 'b2') as b2,
    max(value) filter (measure = 'b3') as b3,
    max(value) filter (measure = 'b4') as b4,
    max(value) filter (measure = 'vot') as vot,
    max(value) filter (measure = 'burst_time') as burst_time,
    bool_or(measure = 'excluded' and value is distinct from 0) as is_excluded,
    string_agg(note, '; ' order by measure) as note
from applied_corrections
group by phone_id
