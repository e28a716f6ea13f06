"""What kubedrill gives a cluster that lacks it: a registry, an enforcer of NetworkPolicy, and volumes.

The embedded cluster runs them as threads. Elsewhere each is a DaemonSet of `manifests/addons.yaml`.
"""

NAMESPACE = "kubedrill-system"
# containerd takes plain HTTP from a node's own loopback, and so needs no change to its settings.
REGISTRY_PORT = 5050
# Where a node keeps the images that its registry serves.
STORE = "/var/lib/kubedrill-images"
TABLE = "ip network_policy"
