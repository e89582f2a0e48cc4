"""The build's work for the feature sets that are layers of a neural model."""
