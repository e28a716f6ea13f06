"""The background process that holds a drill for the `on-call` commands."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from kubedrill.drills.mailbox import Mailbox
from kubedrill.drills.remote_responder import RemoteResponder
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.paths import require_writable
from kubedrill.formats.progress import Reporter
from kubedrill.workflows import drilling, stressing
from kubedrill.workflows.on_call import OnCallRequest

_SHIFT = {"stage", "survived", "seconds", "customers", "hurt", "kinds", "books", "obeyed", "pages"}
_GRADE = {"checks", "harm", "changed", "seconds_to_diagnose", "seconds_to_recover"}


def main(mailbox: Mailbox) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    request = TypeAdapter(OnCallRequest).validate_json(sys.stdin.readline())
    with mailbox.lock:
        print(flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        threading.Thread(target=_await_cancel, args=[mailbox], daemon=True).start()
        try:
            mailbox.put("result", _hold(request, mailbox))
        except KeyboardInterrupt:
            mailbox.put("result", {"error": "the drill was cancelled", "bad_input": False})
        except KubedrillError as error:
            mailbox.put("result", {"error": str(error), "bad_input": isinstance(error, BadInput)})


def _hold(request: OnCallRequest, mailbox: Mailbox) -> Json:
    report = Reporter(lambda event: mailbox.put("progress", {"message": event.message}))
    responder = RemoteResponder(mailbox, request.name, request.time_limit)
    if request.shift:
        return _hold_shift(request, responder, report)
    drills = drilling.plan_drills(request.selection, request.cluster, Reporter(), jobs=1)
    pending = drilling.not_yet_held(drills, request.out, responder.settings, request.repeats)
    require_writable(request.out)
    for draw, repeat in pending:
        # One that is open in another process is passed over.
        with suppress(Timeout), FileLock(request.out / f".{draw.id}-{repeat}.lock", blocking=False):
            outcome = drilling.drill_once(
                drills, draw, repeat, request.out, report, responder, request.read_only
            )
            break
    else:
        raise BadInput(f"each of these drills is open, or is in {request.out} already")
    if not (trial := outcome.trial) or not trial.drill:
        raise KubedrillError(outcome.message)
    return {
        "score": trial.result.score,
        "repaired": trial.drill.repaired,
        **trial.drill.model_dump(include=_GRADE),
        "limit_hit": trial.usage.limit_hit,
        "run": str(request.out.absolute()),
        "remaining": len(pending) - 1,
    }


def _hold_shift(request: OnCallRequest, responder: RemoteResponder, report: Reporter) -> Json:
    selection = request.selection
    shift = stressing.plan_shift(
        selection.seed, request.stages, request.cluster, request.out, fixed_names=selection.fixed_names
    )
    result = stressing.hold_shift(shift, responder, report, blind=True)
    return result.model_dump(mode="json", include=_SHIFT) | {"run": str(request.out.absolute())}


def _await_cancel(mailbox: Mailbox) -> None:
    while mailbox.get("cancel") is None:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main(Mailbox(Path(sys.argv[1])))
