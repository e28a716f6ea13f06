"""An agent as a responder."""

import time
from dataclasses import dataclass

from kubedrill.agent.attempt import Agent, Assignment
from kubedrill.agent.prompting import PROMPTS
from kubedrill.cluster.manifests import render_text
from kubedrill.drills.responder import Response
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session
from kubedrill.evaluation.journal import FolderJournal
from kubedrill.formats.run import RunSettings


@dataclass(frozen=True)
class AgentResponder:
    agent: Agent
    sandbox: ResponderSandbox

    repeatable = False

    @property
    def settings(self) -> RunSettings:
        return self.agent.settings

    def respond(self, session: Session, journal: FolderJournal) -> Response:
        page = {"namespace": session.plan.namespace, "alerts": session.alerts, "read_only": session.read_only}
        briefing = render_text(PROMPTS / "page.md", **page)
        with self.sandbox.opened(session, self.agent.equipment) as sandbox:
            seconds = self.settings.time_limit
            answer = self.agent.attempt(
                Assignment(session.home, sandbox, seconds, journal, session.testbed.stop, briefing)
            )
        return Response(answer, time.time() if isinstance(answer, bytes) else None)
