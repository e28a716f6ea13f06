"""Runs a known response, a bash script, with no more than a responder's access."""

import logging
from functools import cache
from pathlib import Path

from kubedrill.agent.equipment import Equipment
from kubedrill.agent.sandbox import Limits
from kubedrill.drills.sandbox import ResponderSandbox
from kubedrill.drills.session import Session

_TOOLS = Path(__file__).with_name("scripts") / "tools.sh"

_log = logging.getLogger(__name__)


def run_response(session: Session, script: str) -> None:
    """It may come from anybody's scenario, so it runs in a sandbox. The grade says whether it worked."""
    text = f"{_TOOLS.read_text(encoding='utf-8')}\n{script}"
    with _sandbox().opened(session, Equipment()) as sandbox, sandbox.workspace(session.home) as workspace:
        done = workspace.run(
            "cat >response.sh; bash response.sh </dev/null", text.encode(), Limits(), session.testbed.stop
        )
    _log.debug("%s: the response printed\n%s", session.plan.namespace, done.output.decode(errors="replace"))


@cache
def _sandbox() -> ResponderSandbox:
    return ResponderSandbox.ready("auto", Equipment(), _log.info)
