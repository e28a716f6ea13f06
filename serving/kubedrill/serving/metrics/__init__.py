"""A real Prometheus that holds a snapshot's samples, and the query API in front of it."""
