"""Runbooks: Markdown as teams write it, read as steps for a shell. See docs/runbooks.md."""

from kubedrill.formats.runbook.folder import RunbookFolder, load_folder
from kubedrill.formats.runbook.loading import Runbook, load_runbook, parse_runbook
from kubedrill.formats.runbook.steps import Block

__all__ = ["Block", "Runbook", "RunbookFolder", "load_folder", "load_runbook", "parse_runbook"]
