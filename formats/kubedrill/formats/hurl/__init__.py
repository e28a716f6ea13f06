"""Hurl files, read into the steps that `monitoring/journey.py` takes. docs/journeys.md lists the subset."""
