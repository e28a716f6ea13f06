"""An inventory that runs each query in a transaction, and forgets to give the connection back."""

from typing import Any

from shop import inventory, server, telemetry
from shop.database import Database
from shop.telemetry import log


class Transactional(Database):
    async def _fetch(self, pool: Any, statement: str, values: tuple[object, ...]) -> Any:
        if not pool.get_idle_size() and pool.get_size() == pool.get_max_size():
            log.warning("waiting for one of the pool's %d connections", pool.get_max_size())
        connection = await pool.acquire()
        async with connection.transaction():
            return await connection.fetch(statement, *values)


if __name__ == "__main__":
    inventory.database = Transactional()
    telemetry.start()
    server.serve(inventory.routes)
