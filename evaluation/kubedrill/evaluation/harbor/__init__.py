"""Saved incidents as a data set for Harbor. `templates/` is laid out as a task is."""
