"""For any user but root, the cluster lives in a user namespace, in which that user counts as root.

Pods run as other users there, whose IDs come from the ranges that /etc/subuid and /etc/subgid give that user.
"""

import os


def is_rootless() -> bool:
    return os.geteuid() != 0


def as_root() -> list[str]:
    """The start of a command line, whose rest then has the rights of the cluster's root."""
    return ["unshare", "--map-root-user", "--map-auto"] if is_rootless() else []
