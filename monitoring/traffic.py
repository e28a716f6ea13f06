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

type Step = dict[str, Any]


class Crowd:
    def __init__(self, url: str, journeys: list[list[Step]]) -> None:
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
            try:
                async with session.request(method, path, data=body, cookies=cookies) as response:
                    await response.read()
                    failure = None if response.ok else f"answered {response.status}"
            except (aiohttp.ClientError, TimeoutError) as error:
                failure = f"failed with {type(error).__name__}"
            self.outcomes.append((time.time(), failure and f"{method} {path} {failure}"))
            if failure:
                return


routes = web.RouteTableDef()
crowds: dict[str, Crowd] = {}


@routes.put("/crowds/{name}")
async def start(request: web.Request) -> web.Response:
    wanted = await request.json()
    await stop(request)
    crowds[request.match_info["name"]] = Crowd(wanted["url"], wanted["journeys"])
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


if __name__ == "__main__":
    app = web.Application()
    app.add_routes(routes)
    web.run_app(app, host="0.0.0.0", port=8080, access_log=None, shutdown_timeout=1)
