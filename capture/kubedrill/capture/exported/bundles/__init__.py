"""Bundles: what a tool collected from a whole cluster at one time. Start at `bundle.py`."""
