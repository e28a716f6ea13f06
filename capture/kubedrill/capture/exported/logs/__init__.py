"""Exported logs. `formats.py` lists the readers, and `reading.py` makes rows of what they find."""
