"""Gets a whole reply from a model's endpoint, with a deadline and retries, or says why it cannot."""

import asyncio
import itertools
import random
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import httpx2
from stirrup import ChatMessage, Tool

from kubedrill.agent.attempt import Assignment, NotScored
from kubedrill.agent.llm import failures
from kubedrill.agent.llm.clients import CLIENTS
from kubedrill.agent.llm.failures import Transient
from kubedrill.agent.llm.options import output_limit
from kubedrill.agent.llm.reply import ModelReply, field_at
from kubedrill.agent.llm.target import ModelTarget
from kubedrill.agent.llm.truncation import truncation
from kubedrill.formats.errors import Stopped
from kubedrill.formats.run import RunSettings

RETRIES = 8
REQUEST_SECONDS = 600
_IMPORTING = threading.Lock()  # Threads that import one SDK at once can see it half made.


def pause(retry: int, asked: float | None) -> float:
    """It doubles up to a minute, so the retries outlast a rate limit that is counted by the minute."""
    first = asked or 1
    return min(first * 2.0**retry, max(first, 60)) * random.uniform(1, 1.25)


class Endpoint:
    def __init__(
        self,
        target: ModelTarget,
        settings: RunSettings,
        assignment: Assignment,
        bill: Callable[[ModelReply], None],
        note: Callable[[str], None],
    ) -> None:
        self._target, self._settings, self._assignment = target, settings, assignment
        self._bill, self._note = bill, note
        self._response: httpx2.Response | None = None
        # Its read time-out starts again at each byte, so the deadline in `_try` is the one that counts.
        self._http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(2 * REQUEST_SECONDS, connect=10),
            follow_redirects=True,
            event_hooks={"response": [self._keep]},
        )
        with _IMPORTING:
            self._client = CLIENTS[target.api](target, settings.model_options, self._http)
        self.seconds_lost = 0.0  # To failed tries, and the pauses after them.

    async def close(self) -> None:
        await self._http.aclose()

    async def ask(self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]]) -> ModelReply:
        first, tries = time.monotonic(), itertools.count()
        limited_tries = itertools.count()  # Of the failures that allow fewer retries.
        while True:
            self._assignment.journal.require_funds()
            began = time.monotonic()
            try:
                return await self._unless_stopped(self._try(messages, tools, first))
            except Transient as failure:
                retry = next(tries)
                if retry >= RETRIES or (
                    failure.retries is not None and next(limited_tries) >= failure.retries
                ):
                    raise failure.outcome from failure
                self._note(f"Try {retry + 1} failed, and will be repeated: {failure}")
                await self._unless_stopped(asyncio.sleep(pause(retry, failure.wait)))
                self.seconds_lost += time.monotonic() - began

    async def _try(
        self, messages: list[ChatMessage], tools: dict[str, Tool[Any, Any]], first: float
    ) -> ModelReply:
        self._response = None
        seconds = min(REQUEST_SECONDS, max(self._assignment.seconds, 60))
        try:
            async with asyncio.timeout(seconds):
                reply = await self._client.ask(messages, tools)
        except TimeoutError as error:
            late = NotScored(f"{self._target.url} timed out: it sent no whole reply in {seconds} s")
            raise (
                late if time.monotonic() - first >= self._assignment.seconds else Transient(late)
            ) from error
        except Exception as error:  # An SDK may raise anything at a reply of the wrong shape.
            raise self._failure(error) from error
        assert self._response
        assert self._settings.context_window
        window, options = self._settings.context_window, self._settings.model_options
        if reply.tokens:
            body = failures.body_of(self._response)
            billed = field_at(body, "usage", "total_tokens"), field_at(body, "service_tier")
            reply = replace(reply, tokens=reply.tokens.with_bill(*billed))
        failure = (
            failures.reported_failure(self._response, self._target)
            or truncation(messages, reply, window, options)
            or failures.unfinished(reply, output_limit(options), window)
        )
        if reply.tokens or not failure:
            self._bill(reply)
        if failure:
            raise failure
        return reply

    def _failure(self, error: Exception) -> Exception:
        if not self._response:
            return failures.connection_failure(error, self._target)
        said = failures.quoted(self._response.text, self._target)
        return failures.reported_failure(self._response, self._target) or Transient(
            NotScored(f"the endpoint's reply is not one of the {self._target.api} API: {said}"),
            failures.PAID_RETRIES,
        )

    async def _keep(self, response: httpx2.Response) -> None:
        self._response = None
        await response.aread()
        self._response = None if response.has_redirect_location else response

    async def _unless_stopped[T](self, work: Awaitable[T]) -> T:
        task = asyncio.ensure_future(work)
        while not task.done():
            if self._assignment.stop.is_set():
                task.cancel()
                raise Stopped
            await asyncio.wait([task], timeout=0.2)
        return task.result()
