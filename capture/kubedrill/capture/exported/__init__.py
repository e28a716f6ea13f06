"""Readers of the files that a team kept of a past incident. Start at `source.py`."""
