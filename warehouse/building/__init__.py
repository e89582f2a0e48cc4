"""The build: from a corpus to the stored tables."""
