"""A small web shop. Each service is one module, run with `python -m shop.NAME`."""

import gc

# Imports make many objects and no garbage. `server.serve` turns the collector back on.
gc.disable()
