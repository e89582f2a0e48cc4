-- version: 1
-- The bit that stands for one of `scored_levels` in a set of them. One number is quicker to carry than a flag for each.
create or replace macro level_bit(level) as 1 << list_position(scored_levels(), level)
