"""Frames from audio. `sets` describes the feature sets and `compute` makes their frames."""
