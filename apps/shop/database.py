"""A pool of connections to PostgreSQL. The address and password come from the usual PG* variables."""

import asyncio
import os
import time
from typing import Any

import asyncpg

from shop.dependency import CONNECTION_SECONDS, calling

_FAILURES = (asyncpg.PostgresError, asyncpg.InterfaceError, OSError)


class Database:
    def __init__(self) -> None:
        self._size = int(os.environ["DB_POOL_SIZE"])
        self._timeout = float(os.environ["DB_TIMEOUT_SECONDS"])
        self._pool: Any = None
        self._renewed = time.monotonic()

    async def query(self, statement: str, *values: object) -> list[dict[str, Any]]:
        with calling(os.environ["PGHOST"], statement.split(maxsplit=1)[0], _FAILURES) as span:
            span.set_attributes({"db.system.name": "postgresql", "db.query.text": statement})
            pool = await self._current_pool()
            async with asyncio.timeout(self._timeout):
                return [dict(row) for row in await self._fetch(pool, statement, values)]

    async def _fetch(self, pool: Any, statement: str, values: tuple[object, ...]) -> Any:
        return await pool.fetch(statement, *values)

    async def _current_pool(self) -> Any:
        if self._pool is None:
            self._pool = asyncpg.create_pool(
                min_size=0,
                max_size=self._size,
                max_inactive_connection_lifetime=CONNECTION_SECONDS,
                ssl=False,
                reset=_keep_session,
                server_settings={"application_name": os.environ["OTEL_SERVICE_NAME"]},
            )
            await self._pool
        if time.monotonic() - self._renewed > CONNECTION_SECONDS:
            self._renewed = time.monotonic()
            await self._pool.expire_connections()
        return self._pool


async def _keep_session(_: object) -> None:
    """No query here changes the session, so the round trip that resets it is saved."""
