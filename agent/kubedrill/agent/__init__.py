"""Agents, and the sandbox that they work in. Nothing here may know of scenarios, plans or truths."""
