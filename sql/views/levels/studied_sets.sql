-- version: 1
-- key: feature_set
-- One row for each feature set that has a channel in `studied_channels`.
select distinct feature_set
from studied_channels
