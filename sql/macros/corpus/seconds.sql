-- version: 1
-- Seconds for a stored time, which counts ticks of 100 ns.
create or replace macro seconds(ticks) as ticks / 1e7
