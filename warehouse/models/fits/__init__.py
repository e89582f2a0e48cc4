"""Kernels over the frames of transitions and phones."""
