"""Predicts the transitions of triphones, seen or not."""
