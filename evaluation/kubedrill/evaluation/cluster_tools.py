"""`--tools cluster`: in place of a snapshot's files, an agent gets what it has in a read-only drill."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kubedrill.agent.attempt import Assignment
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.live import write_home
from kubedrill.agent.live_sandbox import open_live, tools_for
from kubedrill.agent.prompting import PROMPTS
from kubedrill.cluster.manifests import render_text
from kubedrill.formats import paths
from kubedrill.formats.snapshot import HANDBOOK, STORES
from kubedrill.serving.served import serve_snapshot

_log = logging.getLogger(__name__)


@contextmanager
def with_cluster_tools(assignment: Assignment, equipment: Equipment) -> Iterator[Assignment]:
    """Each trial has servers of its own, so that its incident is as fresh as any other trial's."""
    choice = assignment.sandbox.name.lower()
    programs = tools_for(choice, _log.info)
    with (
        serve_snapshot(assignment.snapshot, _log.info) as served,
        open_live(choice, programs, equipment, served.ports, served.variables) as sandbox,
        paths.temporary() as folder,
    ):
        (home := folder / "home").mkdir()
        write_home(home, served.kubeconfig, served.page)
        if assignment.briefing:  # A served snapshot has no stores to exec into.
            shutil.copyfile(assignment.snapshot / HANDBOOK, home / HANDBOOK)
            if (stores := assignment.snapshot / STORES).is_dir():
                shutil.copytree(stores, home / STORES)
        page = {"namespace": served.namespace, "alerts": served.page, "read_only": True, "stored": True}
        briefing = assignment.briefing + render_text(PROMPTS / "page.md", **page)
        yield replace(assignment, snapshot=home, sandbox=sandbox, briefing=briefing)
