"""Writes a warehouse's contents as tables and TextGrids."""
