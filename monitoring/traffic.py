"""The users. Each second, one of them sets out on each journey through each application."""

import asyncio
import json
import socket
import time
from collections import deque
from itertools import count

import aiohttp
from aiohttp import web

from monitoring.checks import Json
from monitoring.journey import User, as_hurl

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
METRICS = ("probe_requests_total", "probe_failures_total", "probe_seconds_total")
_LONGEST_LEDGER = 200_000


class Crowd:
    def __init__(self, settings: Json) -> None:
        """With a `service`, what they meet is published as its metrics. `host` is their Host header.

        `turns` gives variables whose values users take in turn, so that any few seconds are a fair sample.
        `told` says what the ledger keeps of a journey: see `User.told`.
        """
        self.service = settings.get("service")
        self._url, self._host = settings["url"], settings.get("host")
        self._turns, self._told = settings.get("turns", {}), settings.get("told", {})
        self._numbers, self._waves = count(), asyncio.Queue[Json]()
        journeys = list(map(self._steps, settings["journeys"]))
        self.totals = {step["request"]: dict.fromkeys(METRICS, 0.0) for steps in journeys for step in steps}
        self.outcomes: deque[tuple[float, str | None]] = deque(maxlen=20_000)
        self.ledger: list[Json] = []
        self.task = asyncio.create_task(self._run(journeys))

    def add_wave(self, wave: Json) -> None:
        """`count` more runs of a `journey`, `per_second`. Only `customers` count in health and the ledger."""
        self._waves.put_nowait(wave)

    def _steps(self, journey: list[Json]) -> list[Json]:
        return [as_hurl(step, list(self._turns)) for step in journey]

    async def _run(self, journeys: list[list[Json]]) -> None:
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(force_close=True, family=socket.AF_INET),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": BROWSER} | ({"Host": self._host} if self._host else {}),
            ) as self._session,
            asyncio.TaskGroup() as self._users,
        ):
            self._users.create_task(self._arrive(journeys))
            while True:
                self._users.create_task(self._arrive_in(await self._waves.get()))

    async def _arrive(self, journeys: list[list[Json]]) -> None:
        """New users come however the last ones fared."""
        while True:
            for journey in journeys:
                self._set_out(journey, is_customer=True)
                await asyncio.sleep(1 / len(journeys))

    async def _arrive_in(self, wave: Json) -> None:
        journey = self._steps(wave["journey"])
        for _ in range(wave["count"]):
            self._set_out(journey, is_customer=wave["customers"])
            await asyncio.sleep(1 / wave["per_second"])

    def _set_out(self, journey: list[Json], *, is_customer: bool) -> None:
        number = next(self._numbers) if is_customer else 0
        given = {name: values[number % len(values)] for name, values in self._turns.items()}
        user = User(self._session, self._url, journey[0], given)
        self._users.create_task(self._travel(user, journey) if is_customer else _intrude(user, journey))

    async def _travel(self, user: User, journey: list[Json]) -> None:
        entry: Json = {"began": time.time()}
        for step in journey:
            began = time.monotonic()
            failure = await user.take(step)
            self.outcomes.append((time.time(), failure))
            if totals := self.totals.get(step["request"]):
                for metric, amount in zip(METRICS, (1, bool(failure), time.monotonic() - began), strict=True):
                    totals[metric] += amount
            if failure:
                entry["failed_at"] = step["request"]
                break
        if len(self.ledger) < _LONGEST_LEDGER:
            self.ledger.append(entry | {"ended": time.time(), "told": user.told(self._told)})


async def _intrude(user: User, journey: list[Json]) -> None:
    for step in journey:
        await user.take(step)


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
    since = float(request.query["since"])
    recent = [failure for at, failure in _crowd(request).outcomes if at >= since]
    failures = [failure for failure in recent if failure]
    summary = {"succeeded": len(recent) - len(failures), "failed": len(failures)}
    return web.json_response({**summary, "last_failure": failures[-1] if failures else None})


@routes.get("/crowds/{name}/ledger")
async def ledger(request: web.Request) -> web.Response:
    return web.json_response({"customers": _crowd(request).ledger[int(request.query["after"]) :]})


@routes.post("/crowds/{name}/waves")
async def add_wave(request: web.Request) -> web.Response:
    _crowd(request).add_wave(await request.json())
    return web.json_response({})


def _crowd(request: web.Request) -> Crowd:
    crowd = crowds.get(request.match_info["name"])
    if not crowd or crowd.task.done():
        raise web.HTTPNotFound(text="no traffic is being sent there")
    return crowd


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
