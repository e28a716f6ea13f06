"""Container images, built from pinned packages and shipped source with no daemon, and cached."""
