"""Releases with a mistake in them. Each is an image tag of its own, which no healthy shop runs."""
