"""Where each tool puts what. A pattern is matched against the end of a file's path within the bundle."""

import re
from typing import NamedTuple

_DATA = r"\.(?:json|ya?ml)"
_NS = r"(?P<namespace>[a-z\d-]+)"


class Layout(NamedTuple):
    """`sign` is a path that only this tool writes."""

    sign: re.Pattern[str]
    objects: tuple[re.Pattern[str], ...]
    alerts: tuple[re.Pattern[str], ...] = ()


def _path(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|/){pattern}$")


LAYOUTS = {
    "troubleshoot.sh": Layout(
        sign=_path(r"cluster-resources/.+"),
        objects=(
            _path(rf"cluster-resources/(?:namespaces|nodes|pvs|storage-classes|priorityclasses){_DATA}"),
            _path(rf"cluster-resources/[a-z]+-webhook-configurations{_DATA}"),
            # Those of every namespace, since a log that is filed under a pod's name alone could be of any.
            _path(rf"cluster-resources/pods/[a-z\d-]+(?<!-errors){_DATA}"),
            _path(rf"cluster-resources/(?!auth-cani-list|custom-resources)[\w-]+/{_NS}(?<!-errors){_DATA}"),
            _path(rf"cluster-resources/custom-resources/[^/]+/{_NS}{_DATA}"),
        ),
    ),
    "must-gather": Layout(
        sign=_path(r"(?:cluster-scoped-resources/.+|namespaces/([^/]+)/(?:\1\.yaml|(?:pods|core|apps)/.+))"),
        objects=(
            _path(rf"cluster-scoped-resources/core/(?:nodes|persistentvolumes)(?:/[^/]+)?{_DATA}"),
            _path(
                rf"cluster-scoped-resources/(?:storage|scheduling|admissionregistration)\.k8s\.io/.+{_DATA}"
            ),
            _path(rf"namespaces/{_NS}/(?:[^/]+/){{0,2}}[^/]+{_DATA}"),
        ),
        alerts=(_path(r"monitoring/(?:alerts|prometheus/rules)\.json"),),
    ),
    "kubectl cluster-info dump": Layout(
        sign=_path(rf"(?:[^/]+/[^/]+/logs\.txt|[^/]+/replication-controllers{_DATA}|dump\.log)"),
        objects=(
            _path(rf"(?:nodes|dump){_DATA}"),
            _path(
                rf"{_NS}/(?:events|replication-controllers|services|daemonsets|deployments|replicasets|pods){_DATA}"
            ),
        ),
    ),
}
DUMPED_LOGS = ("logs.txt", "dump.log")  # Each holds the logs of several containers, under headings.
# Older releases of troubleshoot.sh leave out an object's kind. The name of its folder or file tells it.
KIND_NAMES = {"pvs": "pv", "pvcs": "pvc", "network-policy": "netpol", "resource-quota": "quota"}
