"""Programs that a responder runs. They use the standard library alone, and nothing of the package's."""
