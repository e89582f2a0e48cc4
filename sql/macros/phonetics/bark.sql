-- version: 1
-- A frequency in Bark, by Traunmüller's formula without its corrections at the two ends.
create or replace macro bark(hz) as 26.81 * hz / (1960 + hz) - 0.53
