"""Hybrid HMM/MLP models: nets over long windows of PLP frames, and the experiments on them."""
