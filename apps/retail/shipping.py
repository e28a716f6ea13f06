"""How inventory records a shipment. Each unit takes one of the carrier's labels."""

import os
from typing import Any

from shop.database import Database


async def migrate(_database: Database) -> None:
    """This release needs no change of the schema."""


async def ship(order: dict[str, Any], database: Database) -> None:
    await database.query(
        "INSERT INTO shipments (order_id, quantity, label) SELECT $1, $2, take_labels($3, $2)"
        " WHERE first_use('ship:' || $1, 20)",
        *(order["id"], order["quantity"], os.environ["LABEL_BLOCK"]),
    )
