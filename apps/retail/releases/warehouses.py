"""`shipping` for several warehouses. Its migration leaves a schema to which earlier releases cannot write."""

import os
from typing import Any

from shop.database import Database
from shop.telemetry import log

_MIGRATION = (
    "ALTER TABLE shipments ADD warehouse text NOT NULL DEFAULT 'main';"
    " ALTER TABLE shipments ALTER warehouse DROP DEFAULT"
)


async def migrate(database: Database) -> None:
    name = "every shipment names its warehouse"
    (found,) = await database.query("SELECT migrate(18, $1, $2) AS applied", name, _MIGRATION)
    if found["applied"]:
        log.info("applied migration 18: %s", name)


async def ship(order: dict[str, Any], database: Database) -> None:
    warehouse = "main"
    if order["country"] != "DE":
        try:
            warehouse = (
                "export" if order["quantity"] < int(os.environ.get("EXPORT_UNITS", "1000")) else "main"
            )
        except ValueError as error:
            raise ValueError(f"EXPORT_UNITS must be a whole number: {error}") from None
    await database.query(
        "INSERT INTO shipments (order_id, quantity, label, warehouse) SELECT $1, $2, take_labels($3, $2), $4"
        " WHERE first_use('ship:' || $1, 20)",
        *(order["id"], order["quantity"], os.environ["LABEL_BLOCK"], warehouse),
    )
