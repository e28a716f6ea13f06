"""Clusters that kind makes in a Docker engine. They need no root, and no Linux on the host."""
