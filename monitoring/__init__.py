"""Programs that run in the cluster, once for all incidents. Each is run with `python -m monitoring.NAME`."""
