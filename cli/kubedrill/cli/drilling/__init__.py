"""The `drill` command: its options, a person's console, and what is said afterwards."""

from kubedrill.cli.drilling.command import drill

__all__ = ["drill"]
