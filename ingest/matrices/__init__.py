"""Frames that other programs computed."""
