"""Answers for a container's log as the API server and the kubelet do."""

import time
from collections.abc import Iterable, Iterator
from itertools import batched, pairwise

from kubedrill.formats.documents import Json
from kubedrill.formats.snapshot import NANO, timestamp
from kubedrill.serving.clock import nanoseconds
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.logs import FOREVER, LogSource, LogStore
from kubedrill.serving.kubernetes_api.statuses import ApiRefusal, whole_number
from kubedrill.serving.loopback import HttpReply, HttpRequest

_LISTS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
_LEAST = {"tailLines": 0, "limitBytes": 1, "sinceSeconds": 1}
_WAITING = {"ErrImagePull": "image can't be pulled", "ImagePullBackOff": "trying and failing to pull image"}
_LONGEST_FOLLOW = 24 * 3600


def container_log(request: HttpRequest, pod: Json, logs: LogStore) -> HttpReply:
    numbers = {name: _number(request, name, pod) for name in _LEAST}
    name, since = _container(request, pod), _since(request, numbers["sinceSeconds"], logs)
    statuses = [one for field in _LISTS.values() for one in at(pod, f"status.{field}", [])]
    status = next((one for one in statuses if one["name"] == name), {"name": name})
    if at(pod, "status.phase") == "Pending" and not at(pod, "spec.nodeName"):
        return HttpReply(b"", 204, "text/plain")
    is_main = any(one["name"] == name for one in at(pod, "spec.containers", []))
    names = (name, "") if is_main else (name,)
    sources = [source for source in logs.sources() if source.container in names and source.is_of(pod)]
    start, end = _instance(status, pod, logs, sources, previous=request.flag("previous"))
    lines = logs.lines(sources, max(start, since), end, numbers["tailLines"])
    stamped = request.flag("timestamps")
    texts = (f"{timestamp(at).replace(' ', 'T')}Z {text}\n" if stamped else f"{text}\n" for at, text in lines)
    chunks = ("".join(some).encode() for some in batched(texts, 200))
    follows = request.flag("follow") and end == FOREVER and at(status, "state.running") is not None
    if limit := numbers["limitBytes"]:
        return HttpReply(_cut(chunks, limit), content_type="text/plain")
    return HttpReply(chunks, content_type="text/plain", held=_LONGEST_FOLLOW if follows else 0)


def _number(request: HttpRequest, name: str, pod: Json) -> int | None:
    number, least = whole_number(request.field(name)), _LEAST[name]
    if number is not None and number < least:
        problem = f"{name}: Invalid value: {number}: must be greater than {'0' if least else 'or equal to 0'}"
        raise ApiRefusal(422, f'PodLogOptions "{pod["metadata"]["name"]}" is invalid: {problem}')
    return number


def _container(request: HttpRequest, pod: Json) -> str:
    names = [one["name"] for field in _LISTS for one in at(pod, f"spec.{field}", [])]
    main, own = at(pod, "spec.containers", []), pod["metadata"]["name"]
    if not (name := request.field("container") or (main[0]["name"] if len(main) == 1 else "")):
        raise ApiRefusal(
            400, f"a container name must be specified for pod {own}, choose one of: [{' '.join(names)}]"
        )
    if name not in names:
        raise ApiRefusal(400, f"container {name} is not valid for pod {own}")
    return name


def _since(request: HttpRequest, seconds: int | None, logs: LogStore) -> int:
    """The log ends at the capture, so "five minutes ago" counts back from there, however it is spelled."""
    capture = int(logs.clock.capture * NANO)
    if seconds:
        return max(capture - seconds * NANO, 0)
    try:
        since = max(nanoseconds(request.field("sinceTime") or "1970-01-01"), 0)
    except ValueError as error:
        raise ApiRefusal(400, f"sinceTime is not a time in RFC 3339: {request.field('sinceTime')}") from error
    return since if since <= capture else min(since - (time.time_ns() - capture), FOREVER)


def _instance(
    status: Json, pod: Json, logs: LogStore, sources: list[LogSource], *, previous: bool
) -> tuple[int, int]:
    """From when until when that instance of the container printed. The table does not tell them apart."""
    which = f'container "{status["name"]}" in pod "{pod["metadata"]["name"]}"'
    last, present = (
        at(status, "lastState.terminated"),
        at(status, "state.running") or at(status, "state.terminated"),
    )
    if previous and not last:
        raise ApiRefusal(400, f"previous terminated {which} not found")
    if not last and (waiting := at(status, "state.waiting")) is not None:
        reason = _WAITING.get(waiting.get("reason"), waiting.get("reason"))
        raise ApiRefusal(400, f"{which} is waiting to start: {reason or 'no logs yet'}")
    if not last:
        return 0, FOREVER
    ended = _time(last, "finishedAt") + NANO  # These times are cut down to the second.
    if present and (began := _time(present, "startedAt")) < ended:
        # It restarted within one second. The longest silence in that second is taken for the restart.
        times = [began, *(at for at, _ in logs.lines(sources, began, ended)), ended]
        ended = max(pairwise(times), key=lambda pair: pair[1] - pair[0])[1]
    if present and not previous:
        return ended, FOREVER
    # A container that could not be started has the epoch for its start, and printed nothing.
    return _time(last, "startedAt") or ended, ended


def _time(state: Json, name: str) -> int:
    return nanoseconds(state.get(name) or "1970-01-01")


def _cut(chunks: Iterable[bytes], room: int) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk[:room]
        if (room := room - len(chunk)) <= 0:
            return
