"""Least-squares fits to spans of frames: piecewise-linear for transitions, and polynomial for tokens."""
