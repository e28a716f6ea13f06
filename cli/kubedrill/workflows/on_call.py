"""`on-call`: a drill for a responder that runs elsewhere. Each function returns what its command prints.

A background process holds the drill between the commands. It is in `on_call_holder.py`.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError

from kubedrill.cluster.options import ClusterOptions
from kubedrill.drills.causes import parse_causes
from kubedrill.drills.mailbox import Mailbox
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.progress import Reporter
from kubedrill.planning.selection import Selection


@dataclass(frozen=True)
class OnCallRequest:
    selection: Selection
    cluster: ClusterOptions
    out: Path
    name: str
    read_only: bool
    repeats: int
    time_limit: int
    shift: bool = False
    stages: Path | None = None


def start(request: OnCallRequest, report: Reporter) -> Json:
    """Returns with the page. If this process is killed first, `status` still gives it."""
    try:
        sent = TypeAdapter(OnCallRequest).dump_json(request)
    except PydanticSerializationError as error:
        raise BadInput("an argument is not UTF-8 text") from error
    mailbox, pipe = Mailbox.create(), subprocess.PIPE
    command = [sys.executable, "-P", "-m", "kubedrill.workflows.on_call_holder", str(mailbox.folder)]
    with (mailbox.folder / "log").open("wb") as log:
        holder = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, start_new_session=True)
    try:
        _hand_over(holder, sent)
        _follow(mailbox, report, lambda: mailbox.get("page") is not None)
    except KeyboardInterrupt:
        mailbox.put("cancel", {})
        raise
    return status(mailbox.id) if mailbox.get("page") else _collect(mailbox)


def status(name: str | None) -> Json:
    mailbox = Mailbox.find(name)
    if not mailbox.is_held:
        return {"id": mailbox.id, "state": "ended"}
    if not (page := mailbox.get("page")):
        return {"id": mailbox.id, "state": "starting"}
    if mailbox.get("finish") is not None:
        return {"id": mailbox.id, "state": "waiting" if page["shift"] else "grading"}
    return {
        "id": mailbox.id,
        "state": "open",
        **page,
        "causes": (mailbox.get("causes") or {}).get("names", []),
    }


def name_causes(name: str | None, words: Sequence[str]) -> Json:
    """A later call replaces an earlier one. Nothing says whether they are right."""
    if (now := status(name))["state"] != "open":
        raise BadInput(f"drill {now['id']} is {now['state']}, so it takes no cause")
    causes = list(map(str, parse_causes(words, now["namespace"])))
    Mailbox.find(now["id"]).put("causes", {"names": causes, "time": time.time()})
    return {"id": now["id"], "causes": causes}


def finish(name: str | None, report: Reporter) -> Json:
    """Ends the responder's access, and waits for the grade. In a shift, it waits for the next page."""
    if (now := status(name))["state"] == "starting":
        raise BadInput(f"drill {now['id']} has not paged yet. To give it up, use `kubedrill on-call cancel`.")
    mailbox = Mailbox.find(now["id"])
    answered = mailbox.get("page")
    if now["state"] == "open":
        mailbox.put("finish", {})
    _follow(mailbox, report, lambda: mailbox.get("page") != answered)
    return status(mailbox.id) if mailbox.is_held else _collect(mailbox)


def cancel(name: str | None, report: Reporter) -> Json:
    (mailbox := Mailbox.find(name)).put("cancel", {})
    _follow(mailbox, report)
    if "run" in (mailbox.get("result") or {}):  # It was graded first.
        return _collect(mailbox)
    shutil.rmtree(mailbox.folder)
    return {"id": mailbox.id, "state": "cancelled"}


def _hand_over(holder: subprocess.Popen[bytes], request: bytes) -> None:
    """Not on the command line, where the scenario's name would show. It says when it has taken the lock."""
    assert holder.stdin
    assert holder.stdout
    with holder.stdin, holder.stdout:
        holder.stdin.write(request + b"\n")
        holder.stdin.flush()
        holder.stdout.readline()


def _follow(mailbox: Mailbox, report: Reporter, enough: Callable[[], bool] = lambda: False) -> None:
    """Passes the holder's progress on, until it has ended. Each look at its lock takes a moment."""
    told = mailbox.get("progress")
    while not enough() and mailbox.is_held:
        if (news := mailbox.get("progress")) and news != told:
            report((told := news)["message"])


def _collect(mailbox: Mailbox) -> Json:
    result, log = mailbox.get("result"), (mailbox.folder / "log").read_text(errors="replace")
    shutil.rmtree(mailbox.folder)
    if not result:
        raise KubedrillError(f"the process that held drill {mailbox.id} has died. {log[-2000:]}".strip())
    if "error" in result:
        raise (BadInput if result["bad_input"] else KubedrillError)(result["error"])
    return {"id": mailbox.id, "state": "graded", **result}
