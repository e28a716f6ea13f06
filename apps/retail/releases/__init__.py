"""Releases with a mistake in them. Each takes the place of one module, in an image tag of its own."""
