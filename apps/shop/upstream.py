"""Calls to another service over HTTP."""

import asyncio
import os
import socket
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from aiohttp import web
from opentelemetry import propagate

from shop.dependency import CONNECTION_SECONDS, Unavailable, calling

FAILURES = (aiohttp.ClientError, TimeoutError)
_UNSENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_BUSINESS_REFUSALS = {404: web.HTTPNotFound, 409: web.HTTPConflict}


@cache
def session() -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(
        force_close=True, ttl_dns_cache=CONNECTION_SECONDS, family=socket.AF_INET
    )
    timeout = aiohttp.ClientTimeout(
        total=float(os.environ["HTTP_TIMEOUT_SECONDS"]),
        sock_connect=float(os.environ["CONNECT_TIMEOUT_SECONDS"]),
    )
    return aiohttp.ClientSession(connector=connector, timeout=timeout)


class Upstream:
    def __init__(self, name: str) -> None:
        self._url = os.environ[f"{name.upper()}_URL"]
        self._name = urlsplit(self._url).hostname or name
        self._retries = int(os.environ["HTTP_RETRIES"])
        self._backoff = float(os.environ["RETRY_BACKOFF_SECONDS"])
        self._retried = FAILURES if os.environ["RETRY_ON"] == "any-failure" else _UNSENT

    async def call(self, method: str, path: str, body: object = None) -> Any:
        for attempt in range(self._retries):
            try:
                return await self._once(method, path, body)
            except Unavailable as error:
                if not isinstance(error.__cause__, self._retried):
                    raise
            await asyncio.sleep(self._backoff * 2**attempt)
        return await self._once(method, path, body)

    async def _once(self, method: str, path: str, body: object) -> Any:
        with calling(self._name, method, FAILURES) as span:
            span.set_attributes({"http.request.method": method, "url.full": self._url + path})
            headers: dict[str, str] = {}
            propagate.inject(headers)
            async with session().request(method, self._url + path, json=body, headers=headers) as response:
                span.set_attribute("http.response.status_code", response.status)
                if response.status not in _BUSINESS_REFUSALS:
                    response.raise_for_status()
                reply = await response.json()
        if refusal := _BUSINESS_REFUSALS.get(response.status):
            raise refusal(text=reply["error"])
        return reply
