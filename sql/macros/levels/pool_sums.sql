-- version: 1
-- One row for each key of a level and channel: its reference, pooled from the sums of `level_reference_rows`.
-- `sides` is how many sums a token adds to one key.
create or replace macro pool_sums(sums, level, sides := 1) as table
select
    keys[level] as key,
    channel_number as channel,
    sum(total) / sum(weight) as reference,
    case when sum(n_members) > sides then level_bit(level) else 0 end as shared
from query_table(sums)
group by all
