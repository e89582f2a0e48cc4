"""Held-out errors of the reference levels, and the predictor of unseen triphones."""
