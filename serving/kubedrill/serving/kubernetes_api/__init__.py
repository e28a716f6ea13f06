"""The Kubernetes API, read-only, over the objects and logs of a snapshot. It answers as version 1.34 does."""
