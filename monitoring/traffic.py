"""The users. Each second, one of them sets out on each journey through each application."""

import asyncio
import json
import random
import secrets
import socket
import time
from collections import deque
from typing import Any

import aiohttp
from aiohttp import web

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
PATIENCE_SECONDS = 8
METRICS = ("probe_requests_total", "probe_failures_total", "probe_seconds_total")

type Step = dict[str, Any]


class Crowd:
    def __init__(self, url: str, journeys: list[list[Step]], service: str | None) -> None:
        """With a `service`, what they meet is published as its metrics."""
        self.service = service
        self.totals = {step["request"]: dict.fromkeys(METRICS, 0.0) for steps in journeys for step in steps}
        self.outcomes: deque[tuple[float, str | None]] = deque(maxlen=20_000)
        self.task = asyncio.create_task(self._arrive(url, journeys))

    async def _arrive(self, url: str, journeys: list[list[Step]]) -> None:
        """New users come however the last ones fared."""
        async with (
            aiohttp.ClientSession(
                url,
                connector=aiohttp.TCPConnector(force_close=True, family=socket.AF_INET),
                timeout=aiohttp.ClientTimeout(total=PATIENCE_SECONDS),
                headers={"User-Agent": BROWSER, "Content-Type": "application/json"},
            ) as session,
            asyncio.TaskGroup() as users,
        ):
            while True:
                for journey in journeys:
                    users.create_task(self._travel(session, journey))
                    await asyncio.sleep(1 / len(journeys))

    async def _travel(self, session: aiohttp.ClientSession, journey: list[Step]) -> None:
        cookies, number = {"session": secrets.token_hex(8)}, str(random.randint(1, 100))
        for step in journey:
            method, path = step["request"].replace("{n}", number).split()
            body = json.dumps(step["json"]).replace("{n}", number) if "json" in step else None
            began, headers = time.monotonic(), step.get("headers")
            try:
                async with session.request(
                    method, path, data=body, headers=headers, cookies=cookies, allow_redirects=False
                ) as response:
                    await response.read()
                    failure = None if response.ok else f"answered {response.status}"
            except (aiohttp.ClientError, TimeoutError) as error:
                failure = f"failed with {type(error).__name__}"
            self.outcomes.append((time.time(), failure and f"{method} {path} {failure}"))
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
    crowds[request.match_info["name"]] = Crowd(wanted["url"], wanted["journeys"], wanted.get("service"))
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
