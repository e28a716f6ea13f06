"""The LLM agent: Stirrup's loop, with a model outside the sandbox and its commands inside."""
