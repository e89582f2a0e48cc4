-- version: 1
-- A channel's value in a row of `corrected_points`: its correction if there is one, and else what was measured.
create or replace macro corrected_value(measures, channel, measured) as coalesce(measures[channel], measured)
