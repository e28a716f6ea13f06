"""A small web shop. Each service is one module, run with `python -m shop.NAME`."""
