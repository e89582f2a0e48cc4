"""Finds and reads corpora, and computes frames from audio. Knows no database."""
