"""A pool of connections to Valkey, which holds the carts and the queue of orders."""

import os
import time
from typing import Any
from urllib.parse import urlsplit

from redis import RedisError
from redis.asyncio import ConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from shop.dependency import CONNECTION_SECONDS, calling

ORDER_QUEUE = "orders:pending"


class Store:
    def __init__(self) -> None:
        timeout = float(os.environ["VALKEY_TIMEOUT_SECONDS"])
        self._host = str(urlsplit(os.environ["VALKEY_URL"]).hostname)
        self._pool = ConnectionPool.from_url(
            os.environ["VALKEY_URL"],
            password=os.environ["VALKEY_PASSWORD"],
            socket_connect_timeout=timeout,
            socket_timeout=timeout,
            retry=Retry(NoBackoff(), 0),
            decode_responses=True,
        )
        self._client: Any = Redis(connection_pool=self._pool)
        self._renewed = time.monotonic()

    async def command(self, name: str, *arguments: object) -> Any:
        with calling(self._host, name, (RedisError, OSError)) as span:
            span.set_attribute("db.system.name", "valkey")
            if time.monotonic() - self._renewed > CONNECTION_SECONDS:
                self._renewed = time.monotonic()
                await self._pool.disconnect(inuse_connections=False)
            return await self._client.execute_command(name, *arguments)
