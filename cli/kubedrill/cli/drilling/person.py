"""A person as a responder. They work in a terminal of their own, and talk to the drill in this one."""

import re
import select
import shlex
import sys
import threading
import time

from rich.text import Text

from kubedrill.agent.attempt import Journal
from kubedrill.cli.terminal import out
from kubedrill.cluster.waiting import ticks
from kubedrill.drills import inventory
from kubedrill.drills.causes import answer_of, parse_causes
from kubedrill.drills.host_shell import write_profile
from kubedrill.drills.responder import Response
from kubedrill.drills.session import Session
from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import RunSettings
from kubedrill.formats.text import plain
from kubedrill.formats.trial import Usage
from kubedrill.report import figures

_COMMANDS = {
    "status": "how users and the alerts are doing",
    "hint": "the next of three, each more telling",
    "cause": "name the objects that a person would have to edit, as in `cause configmap/settings`, or `none`",
    "done": "end the drill, and have it graded; in a shift, wait for the next page",
    "help": "all this again",
}


class Person:
    repeatable = False

    @property
    def settings(self) -> RunSettings:
        return RunSettings(agent="person", prompt_sha256="", time_limit=0)

    def respond(self, session: Session, journal: Journal) -> Response:
        console = _Console(session, journal)
        console.converse()
        if session.is_shift:
            out.print("Waiting for the next page")
        journal.account(Usage(seconds=time.time() - session.paged))
        return Response(
            answer_of(console.causes if console.named_at else None), console.named_at, console.hints
        )


class _Console:
    def __init__(self, session: Session, journal: Journal) -> None:
        self.causes: list[str] = []
        self.named_at: float | None = None
        self.hints = 0
        self._session, self._journal, self._warned = session, journal, False
        family = session.incident.draw.family
        kinds = " and a ".join(root.change.entity.kind for root in session.plan.roots)
        cause = f"The cause is a {kinds}." if kinds else "There is no cause to name."
        self._hints = [f"The fault is one of {family}.", cause, session.plan.summary]
        self._hints = ["A shift has no hints."] if session.is_shift else self._hints

    def converse(self) -> None:
        self._page()
        while True:
            out.print(Text("drill> ", "bold"), end="")
            line = _read_line(self._session.testbed.stop)
            self._journal.write(f"drill> {line}".encode(errors="replace"))
            word, *rest = re.split(r"[\s,]+", line.strip())
            match word.lower() if line else "end":
                case "status":
                    self._status()
                case "hint":
                    self.hints = min(self.hints + 1, len(self._hints))
                    self._say(f"Hint {self.hints} of {len(self._hints)}: {self._hints[self.hints - 1]}")
                case "cause":
                    self._name(list(filter(None, rest)))
                case "done" | "quit" | "exit" if not self.named_at and not self._warned:
                    self._warned = True
                    self._say("You have named no cause. Say `cause KIND/NAME`, or `done` again.")
                case "done" | "quit" | "exit" | "end":
                    out.print()
                    return
                case "help" | "?":
                    self._page()
                case "kubectl" | "promql":
                    self._say("That goes in another terminal. `help` shows how to set it up.")
                case other if other:
                    self._say(f"Say {', '.join(_COMMANDS)}.{suggestion(other, _COMMANDS)}")

    def _page(self) -> None:
        session = self._session
        out.print(Text(f"\nYou are paged for namespace {session.plan.namespace}", "bold red"))
        for alert in session.alerts:
            self._say(f"  {alert['labels']['alertname']}: {alert['annotations']['summary']}")
        profile = shlex.quote(str(write_profile(session)))
        task = (
            "Find the cause; your access is read-only"
            if session.read_only
            else "Find the cause and repair it"
        )
        self._say(f"\n{task}. For kubectl and promql, run this in another terminal:\n\n  . {profile}\n")
        if session.handbook:
            self._say(f"The shop's handbook is {session.handbook}")
        self._say(f"Prometheus's API is at {session.variables['PROMETHEUS_URL']}. Here you can say:")
        for command, meaning in _COMMANDS.items():
            self._say(f"  {command:7} {meaning}")

    def _status(self) -> None:
        health, now = self._session.health, time.time()
        state = (
            f"Healthy for {figures.span(now - since)}"
            if (since := health.well_since)
            else f"Not healthy: {health.trouble}"
        )
        self._say(f"{state}. {figures.span(now - self._session.paged)} since the page.")

    def _name(self, words: list[str]) -> None:
        """A later call replaces an earlier one. Whether they are right is for the debrief."""
        session = self._session
        try:
            entities = parse_causes(words, session.plan.namespace)
        except BadInput as error:
            self._say(str(error))
            return
        self.causes, self.named_at = list(map(str, entities)), time.time()
        self._say(f"Noted: {', '.join(self.causes) or 'no cause'}")
        present = session.before.keys() | inventory.take(session.testbed.kube, session.plan).keys()
        for entity in entities:
            if entity not in present and entity.kind not in ("Pod", "ReplicaSet"):
                near = suggestion(entity.name, [one.name for one in present if one.kind == entity.kind])
                self._say(
                    f"There is no {entity.kind} {entity.name}, which is fine if its loss is the cause.{near}"
                )

    def _say(self, text: str) -> None:
        out.print(plain(text))
        self._journal.write(f"{text}\n".encode(errors="replace"))


def _read_line(stop: threading.Event) -> str:
    """Empty at the end of input. This is a worker's thread, which Ctrl-C reaches only through `stop`."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        for _ in ticks(float("inf"), 0, stop):
            if select.select([keyboard], [], [], 0.2)[0]:
                break
        return keyboard.readline().decode(errors="replace")
