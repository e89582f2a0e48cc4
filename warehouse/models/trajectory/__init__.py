"""Polynomial trajectory models: segment statistics, fits and classifiers."""
