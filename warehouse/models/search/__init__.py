"""Graphs, beam search and error counts, for any source of frame scores."""
