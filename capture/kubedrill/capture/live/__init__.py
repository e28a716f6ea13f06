"""Readers of a cluster and a Prometheus that are not ours. They send nothing but GET. See `source.py`."""
