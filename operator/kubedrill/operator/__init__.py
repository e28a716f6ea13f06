"""The kopf controller, and the life of an incident on a cluster. Start reading at `lifecycle.py`.

Users' files and installed operators name the modules `activities`, `export`, `results` and `service`.
They keep those paths in every release.
"""
