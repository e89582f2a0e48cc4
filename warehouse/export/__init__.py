"""Writes a warehouse's contents as tables, TextGrids and sound clips."""
