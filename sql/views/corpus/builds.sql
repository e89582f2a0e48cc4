-- version: 1
-- key: build
-- One row for each build of this warehouse.
-- build: The build's number, from 1.
-- built_at: When it ran, in UTC.
-- release: The release of coartic that ran it.
-- corpus: The corpus's path at the time.
-- is_synthetic: Whether the corpus was the synthetic demo.
-- analysis_rate: The rate in Hz that audio was resampled to.
-- settings: Every setting, as JSON.
select build, built_at, release, corpus, corpus is null as is_synthetic, analysis_rate, settings
from stored_builds
