"""Finds the recordings of a corpus, whatever its layout, and reads who says what in each."""
