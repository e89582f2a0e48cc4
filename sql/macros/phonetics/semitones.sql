-- version: 1
-- A frequency in semitones above a reference in Hz. NULL unless both are positive.
create or replace macro semitones(hz, reference := 100) as
case when hz > 0 and reference > 0 then 12 * log2(hz / reference) end
