"""Getting a cluster and talking to it: providers, pinned tools, images and the one Kubernetes adapter."""
