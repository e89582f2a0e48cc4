"""The ways in which corpora arrange and list their files."""
