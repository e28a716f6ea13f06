"""One user's run of a journey: the requests, and the cookies and variables kept between them."""

import asyncio
import base64
import json
import operator
import random
import re
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from http.cookiejar import http2time  # type: ignore[attr-defined]
from urllib.parse import urlencode, urljoin

import aiohttp
from multidict import CIMultiDict

from monitoring.checks import ABSENT, MISMATCH, Json, Reply, Values, holds, queried

PATIENCE_SECONDS = 8
_MOST_REDIRECTS = 10
_ORIGIN = re.compile(r"^(https?:)?//[^/?]*", re.IGNORECASE)


def as_hurl(step: Json, variables: Sequence[str] = ()) -> Json:
    """A step from YAML, in the form of one from a Hurl file. `n` is always one of its variables."""
    if "target" in step:
        return step
    method, path = step["request"].split()
    template = re.compile(rf"\{{({'|'.join(['n', *variables])})\}}").split
    headers = CIMultiDict[str]({} if "form" in step else {"Content-Type": "application/json"})
    headers.update(step.get("headers", {}))
    fields: Json = {"headers": [[[name], [value]] for name, value in headers.items()], "from_yaml": True}
    if "form" in step:
        fields["form"] = [[[name], template(value)] for name, value in step["form"].items()]
    if "json" in step:
        fields["body"] = {"text": template(json.dumps(step["json"]))}
    return {"request": step["request"], "method": method, "target": template(path), **fields}


class User:
    def __init__(
        self, session: aiohttp.ClientSession, url: str, first: Json, given: Json | None = None
    ) -> None:
        self._session, self._url = session, url
        self._values = Values(first.get("given", {}))
        self._cookies: dict[str, str] = {}
        if first.get("from_yaml"):
            self._values["n"] = random.randint(1, 100)
            self._cookies["session"] = secrets.token_hex(8)
        self._values.update(given or {})
        self._replies: dict[str, bytes] = {}  # Of the requests that succeeded.

    def told(self, wanted: dict[str, list[str | int]]) -> Json:
        """By name, a request and the path to a value in its reply's JSON. With neither, it is a capture."""
        told = {}
        for name, place in wanted.items():
            with suppress(*MISMATCH):
                value = (
                    reduce(operator.getitem, place[1:], json.loads(self._replies[str(place[0])]))
                    if place
                    else self._values[name]
                )
                if isinstance(value, str | int | float):
                    told[name] = value
        return told

    async def take(self, step: Json) -> str | None:
        """Why the step failed, if it did. That holds no captured value, since incidents keep it."""
        try:
            for name, value in step.get("variables", ()):
                self._values[name] = self._values.stated(value)
            async with asyncio.timeout(PATIENCE_SECONDS):
                failure = self._judge(step, reply := await self._exchange(step))
            if not failure:
                self._replies[step["request"]] = reply.content
        except (aiohttp.ClientError, TimeoutError, *MISMATCH) as error:  # A capture may be unfit to send.
            failure = f"failed with {type(error).__name__}"
        request = step["request"].replace("{n}", str(self._values.get("n", "{n}")))
        return failure and f"{request} {failure}"

    async def _exchange(self, step: Json) -> Reply:
        method, target, began = step["method"], self._values.filled(step["target"]), time.monotonic()
        if query := urlencode(self._pairs(step, "query")):
            target += f"{'&' if '?' in target else '?'}{query}"
        headers, body = self._message(step)
        for _ in range(_MOST_REDIRECTS + 1):
            target = "/" + _ORIGIN.sub("", target).removeprefix("/")  # All requests go to the entry.
            sent = headers.copy()
            cookies = self._cookies | dict(self._pairs(step, "cookies"))
            if listed := [*sent.popall("Cookie", []), *map("=".join, cookies.items())]:
                sent["Cookie"] = "; ".join(listed)
            async with self._session.request(
                method, self._url + target, data=body, headers=sent, allow_redirects=False
            ) as response:
                reply = Reply(response, await response.read(), time.monotonic() - began)
            self._keep_cookies(response)
            if not (step.get("follow") and response.status // 100 == 3 and "Location" in response.headers):
                return reply
            target = urljoin(target, response.headers["Location"])
            if response.status not in (307, 308):
                method, body = "GET", None
        raise aiohttp.TooManyRedirects(response.request_info, ())

    def _message(self, step: Json) -> tuple[CIMultiDict[str], bytes | None]:
        headers, stated, body = CIMultiDict(self._pairs(step, "headers")), step.get("body", {}), None
        for user in self._pairs(step, "user"):
            headers["Authorization"] = f"Basic {base64.b64encode(':'.join(user).encode()).decode()}"
        if "form" in step:
            body = urlencode(self._pairs(step, "form")).encode()
            headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        elif "base64" in stated:
            body = base64.b64decode(stated["base64"])
        elif stated:
            body = self._values.filled(stated["text"], escaped="escaped" in stated).encode()
        if stated.get("type"):
            headers.setdefault("Content-Type", stated["type"])
        return headers, body

    def _pairs(self, step: Json, field: str) -> list[tuple[str, str]]:
        return [
            (self._values.filled(name), self._values.filled(value)) for name, value in step.get(field, ())
        ]

    def _keep_cookies(self, response: aiohttp.ClientResponse) -> None:
        """Whatever their Domain and Secure say: the copy has neither the real host nor its TLS."""
        for name, cookie in response.cookies.items():
            if cookie["max-age"]:
                expired = bool(re.fullmatch(r"0+|-\d+", cookie["max-age"]))
            else:
                expired = (ends := http2time(cookie["expires"])) is not None and ends < time.time()
            self._cookies[name] = cookie.coded_value
            if expired:
                del self._cookies[name]

    def _judge(self, step: Json, reply: Reply) -> str | None:
        status, asserts = reply.response.status, step.get("asserts", ())
        if "status" in step and status != step["status"]:
            return f"answered {status}, not {step['status']}"
        stated = "status" in step or any(check["query"][0]["name"] == "status" for check in asserts)
        if status >= 400 and not stated:
            return f"answered {status}"
        for name, query, at in step.get("captures", ()):
            try:
                self._values[name] = queried(query, reply, self._values)
            except MISMATCH:
                self._values[name] = ABSENT
            if self._values[name] is ABSENT:
                return f"answered {status}, with nothing to capture at {at}"
        failed = next((check for check in asserts if not holds(check, reply, self._values)), None)
        return f"answered {status}, and failed the assert at {failed['at']}" if failed else None
