"""Scores and summaries: pure functions of saved files."""
