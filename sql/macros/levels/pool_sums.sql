-- version: 1
-- One row for each key of a level and channel: its reference, pooled from the sums of `level_reference_rows`.
-- `sides` is how many sums a token adds to one key.
create or replace macro pool_sums(sums, level, sides := 1) as table
select
    keys[level] as key,
    channel_number as channel,
    { 'value': sum(total) / sum(weight), 'is_shared': sum(n_members) > sides } as reference
from query_table(sums)
group by all
