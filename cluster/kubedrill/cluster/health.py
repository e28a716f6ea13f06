"""Watching an application until it has been healthy, or broken, for long enough. Each verdict says why."""

import threading
import time
from datetime import UTC, datetime

from kubedrill.cluster.monitoring import Monitor
from kubedrill.cluster.waiting import stretched, ticks
from kubedrill.formats.documents import Json

RECOVERED_SECONDS = 5  # How long health must last to count as a recovery.
_PERIOD = 1  # Alert rules are evaluated as often.


def await_health(
    monitor: Monitor, *, hold: float, within: float, stop: threading.Event | None, paged: bool = False
) -> Json:
    """Healthy is: users' requests succeed, none fails, and no paging alert is firing or even pending.

    A spell of `hold` healthy seconds must begin `within` so many seconds. With `paged`, alerts do not count.
    """
    within = stretched(within)
    began = since = time.time()
    troubles, pages = [], list[Json]()
    for _ in ticks(within + hold + 5, _PERIOD, stop):
        now, was_paged = time.time(), bool(pages)
        requests, pages = monitor.requests(since), [] if paged else monitor.pages()
        if requests["failed"] or pages:
            troubles.append(requests["last_failure"] or f"{named(pages)} still held")
            since = now
            if since - began > within:
                break
        elif was_paged:  # The page may have lasted until this very look.
            since = time.time()
        elif now - since >= hold and requests["succeeded"] >= hold:
            waited = round(since - began, 1)
            return {
                "verdict": "healthy",
                "from": iso(since),
                "to": iso(now),
                "waited": waited,
                "waited_for": list(dict.fromkeys(troubles)),
                "requests": requests,
            }
    trouble = troubles[-1] if troubles else "too few requests were answered"
    return {"verdict": "unhealthy", "from": iso(began), "to": iso(time.time()), "trouble": trouble}


def await_breakage(
    monitor: Monitor, *, since: float, hold: float, within: float, stop: threading.Event
) -> Json:
    """Broken is: a paging alert is firing, and its condition has held for `hold` seconds on end."""
    trouble, within = "no paging alert fired", stretched(within)
    for _ in ticks(within + hold, _PERIOD, stop):
        now = time.time()
        pages = monitor.pages()
        firing = [page for page in pages if page["state"] == "firing"]
        if any(now - max(since, seconds(page["activeAt"])) >= hold for page in firing):
            requests = monitor.requests(since)
            return {
                "verdict": "broken",
                "from": iso(since),
                "to": iso(now),
                "alerts": firing,
                "requests": requests,
            }
        if firing:
            trouble = f"{named(firing)} fired, but did not last {hold:g} s"
        if not pages and now - since > within:
            break
    requests = monitor.requests(since)
    return {
        "verdict": "unbroken",
        "from": iso(since),
        "to": iso(time.time()),
        "trouble": trouble,
        "requests": requests,
    }


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


def seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()


def named(alerts: list[Json]) -> str:
    return ", ".join(sorted({f"{a['labels']['alertname']} on {a['labels'].get('service')}" for a in alerts}))
