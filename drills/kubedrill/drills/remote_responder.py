"""A responder that runs elsewhere, such as a coding agent in the user's terminal."""

import hashlib
import time
from dataclasses import dataclass

from kubedrill.agent.attempt import Journal
from kubedrill.agent.live import KUBECONFIG_FILE
from kubedrill.agent.prompting import PROMPTS
from kubedrill.cluster.manifests import render_text
from kubedrill.cluster.waiting import ticks
from kubedrill.drills.causes import answer_of
from kubedrill.drills.host_shell import write_profile
from kubedrill.drills.mailbox import Mailbox
from kubedrill.drills.responder import Response
from kubedrill.drills.session import Session
from kubedrill.formats.run import RunSettings
from kubedrill.formats.trial import Usage

_TASK = PROMPTS / "elsewhere.md"


@dataclass(frozen=True)
class RemoteResponder:
    mailbox: Mailbox
    name: str
    time_limit: int

    repeatable = False

    @property
    def settings(self) -> RunSettings:
        digest = hashlib.sha256(_TASK.read_bytes()).hexdigest()
        return RunSettings(agent=self.name, prompt_sha256=digest, time_limit=self.time_limit)

    def respond(self, session: Session, journal: Journal) -> Response:
        facts = {
            "namespace": session.plan.namespace,
            "alerts": session.alerts,
            "read_only": session.read_only,
            "shift": session.is_shift,
            "handbook": session.handbook and str(session.handbook),
        }
        task = render_text(_TASK, id=self.mailbox.id) + "\n" + render_text(PROMPTS / "page.md", **facts)
        journal.write(f"--- task\n{task}\n".encode())
        access = {
            "kubeconfig": str(session.home / KUBECONFIG_FILE),
            "prometheus_url": session.variables["PROMETHEUS_URL"],
            "env_file": str(write_profile(session, self.mailbox.env_file)),
        }
        if self.mailbox.get("page"):  # That was the last page of this shift.
            self.mailbox.remove("causes", "finish")
        timing = {"paged_at": session.paged, "time_limit": self.time_limit}
        self.mailbox.put("page", {"task": task, **facts, **access, **timing})
        limit: str | None = f"it ran for more than {self.time_limit} s"
        for _ in ticks(self.time_limit, 0.2, session.testbed.stop):
            if self.mailbox.get("finish") is not None:
                limit = None
                break
        self.mailbox.put("finish", {})  # If the time ran out, no later cause may seem to be taken.
        named = self.mailbox.get("causes") or {"names": [], "time": None}
        journal.write(f"--- cause\n{' '.join(named['names'])}\n".encode(errors="replace"))
        journal.account(Usage(seconds=time.time() - session.paged, limit_hit=limit))
        return Response(answer_of(named["names"] if named["time"] else None), named["time"])
