"""Frames from audio. `registry` lists the feature sets, `sets` describes one, and `compute` makes its frames."""
