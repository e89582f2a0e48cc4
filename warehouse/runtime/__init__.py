"""What every layer needs while it runs: the release, options, progress and threads."""
