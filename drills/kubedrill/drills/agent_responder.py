"""An agent as a responder."""

import time
from dataclasses import dataclass
from functools import partial

from kubedrill.agent.attempt import Agent, Assignment, Journal
from kubedrill.agent.prompting import PROMPTS
from kubedrill.capture.traces import span_rows
from kubedrill.cluster.manifests import render_text
from kubedrill.drills.responder import Response
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session
from kubedrill.formats.documents import Json
from kubedrill.formats.run import RunSettings


@dataclass(frozen=True)
class AgentResponder:
    agent: Agent
    sandbox: ResponderSandbox

    repeatable = False

    @property
    def settings(self) -> RunSettings:
        return self.agent.settings

    def respond(self, session: Session, journal: Journal) -> Response:
        page = {"namespace": session.plan.namespace, "alerts": session.alerts, "read_only": session.read_only}
        briefing = render_text(
            PROMPTS / "page.md",
            **page,
            shift=session.is_shift,
            handbook=session.handbook and session.handbook.name,
        )
        with self.sandbox.opened(session, self.agent.equipment) as sandbox:
            seconds, spans = self.settings.time_limit, partial(_spans, session)
            answer = self.agent.attempt(
                Assignment(session.home, sandbox, seconds, journal, session.testbed.stop, briefing, spans)
            )
        return Response(answer, time.time() if isinstance(answer, bytes) else None)


def _spans(session: Session) -> list[Json]:
    return span_rows(session.incident.monitor.spans(), 0, time.time_ns())
