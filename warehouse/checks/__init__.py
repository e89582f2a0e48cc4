"""Checks a warehouse with Great Expectations."""
