"""Draws a plan from a scenario and a seed. No cluster is involved, so mistakes show before one starts."""
