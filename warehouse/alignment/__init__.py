"""Forced alignment and phone recognition: from audio and transcripts to timed words, phones and states."""
