"""The users. Each second, one of them sets out on each journey through each application."""

import asyncio
import json
import socket
import time
from collections import deque

import aiohttp
from aiohttp import web

from monitoring.checks import Json
from monitoring.journey import User, as_hurl

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
METRICS = ("probe_requests_total", "probe_failures_total", "probe_seconds_total")


class Crowd:
    def __init__(self, settings: Json) -> None:
        """With a `service`, what they meet is published as its metrics. `host` is their Host header."""
        self.service = settings.get("service")
        self._url, self._host = settings["url"], settings.get("host")
        journeys = [[as_hurl(step) for step in steps] for steps in settings["journeys"]]
        self.totals = {step["request"]: dict.fromkeys(METRICS, 0.0) for steps in journeys for step in steps}
        self.outcomes: deque[tuple[float, str | None]] = deque(maxlen=20_000)
        self.task = asyncio.create_task(self._arrive(journeys))

    async def _arrive(self, journeys: list[list[Json]]) -> None:
        """New users come however the last ones fared."""
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(force_close=True, family=socket.AF_INET),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": BROWSER} | ({"Host": self._host} if self._host else {}),
            ) as session,
            asyncio.TaskGroup() as users,
        ):
            while True:
                for journey in journeys:
                    users.create_task(self._travel(User(session, self._url, journey[0]), journey))
                    await asyncio.sleep(1 / len(journeys))

    async def _travel(self, user: User, journey: list[Json]) -> None:
        for step in journey:
            began = time.monotonic()
            failure = await user.take(step)
            self.outcomes.append((time.time(), failure))
            for metric, amount in zip(METRICS, (1, bool(failure), time.monotonic() - began), strict=True):
                self.totals[step["request"]][metric] += amount
            if failure:
                return


routes = web.RouteTableDef()
crowds: dict[str, Crowd] = {}


@routes.put("/crowds/{name}")
async def start(request: web.Request) -> web.Response:
    wanted = await request.json()
    await stop(request)
    crowds[request.match_info["name"]] = Crowd(wanted)
    return web.json_response({})


@routes.delete("/crowds/{name}")
async def stop(request: web.Request) -> web.Response:
    if crowd := crowds.pop(request.match_info["name"], None):
        crowd.task.cancel()
    return web.json_response({})


@routes.get("/crowds/{name}")
async def outcomes(request: web.Request) -> web.Response:
    crowd = crowds.get(request.match_info["name"])
    if not crowd or crowd.task.done():
        raise web.HTTPNotFound(text="no traffic is being sent there")
    since = float(request.query["since"])
    recent = [failure for at, failure in crowd.outcomes if at >= since]
    failures = [failure for failure in recent if failure]
    summary = {"succeeded": len(recent) - len(failures), "failed": len(failures)}
    return web.json_response({**summary, "last_failure": failures[-1] if failures else None})


@routes.get("/metrics")
async def metrics(_: web.Request) -> web.Response:
    lines = []
    for metric in METRICS:
        lines.append(f"# TYPE {metric} counter\n")
        for namespace, crowd in crowds.items():
            for request, totals in crowd.totals.items() if crowd.service else ():
                quoted = json.dumps(request, ensure_ascii=False)
                labels = f'namespace="{namespace}",service="{crowd.service}",request={quoted}'
                lines.append(f"{metric}{{{labels}}} {totals[metric]}\n")
    return web.Response(text="".join(lines))


if __name__ == "__main__":
    app = web.Application()
    app.add_routes(routes)
    web.run_app(app, host="0.0.0.0", port=8080, access_log=None, shutdown_timeout=1)
