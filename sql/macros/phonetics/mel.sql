-- version: 1
-- A frequency in mel, as HTK and Kaldi define it.
create or replace macro mel(hz) as case when hz >= 0 then 1127 * ln(1 + hz / 700) end
