"""Judges a saved set of incidents: whether each is sound, and whether guessing would solve them."""
