"""Whose a log line, span, series or alert is: its namespace, pod, container and service."""

import re
from collections.abc import Mapping
from functools import lru_cache

type Origin = dict[str, str]

NAME = r"[a-z\d](?:[a-z\d.-]*[a-z\d])?"
_NAMESPACE = r"[a-z\d][a-z\d-]*"

# Names of fields, in lower case and without punctuation. Of several, the first counts.
_HOLDER = r"(?:resources?)?(?:attributes|labels|fields|tags)?"
_K8S = rf"{_HOLDER}(?:kubernetes|k8s|kube)"
_LABEL = rf"(?:{_K8S}|{_HOLDER})(?:pod)?(?:labels?)?"
_QUALIFIED = {
    "namespace": (rf"{_K8S}(?:pod)?namespace(?:name)?", r"(?:resource)?labelsnamespace(?:name|id)?"),
    "pod": (rf"{_K8S}pod(?:name)?", r"(?:resource)?labelspod(?:name|id)?"),
    "container": (rf"{_K8S}container(?:name)?", r"(?:resource)?labelscontainer(?:name)?"),
    "service": (rf"{_HOLDER}service(?:name)?", rf"{_LABEL}app", rf"{_LABEL}appkubernetesioname"),
}
# A program may use these for what it works on, so they count only where nothing else says whose a line is.
_BARE = {
    "namespace": r"(?:pod)?namespace(?:name)?|ns",
    "pod": r"pod(?:name)?",
    "container": r"container(?:name)?",
}
_VALID = {
    "namespace": re.compile(rf"(?!\d+$){_NAMESPACE}"),
    "pod": re.compile(NAME),
    "container": re.compile(NAME),
}

_NS, _POD, _CONTAINER = rf"(?P<namespace>{_NAMESPACE})", rf"(?P<pod>{NAME})", r"(?P<container>[a-z\d-]+?)"
_BUNDLE_PATHS = (
    # troubleshoot.sh
    re.compile(rf"cluster-resources/pods/logs/{_NS}/{_POD}/{_CONTAINER}(?:-previous)?\.log(?:\.gz)?$"),
    # must-gather
    re.compile(rf"namespaces/{_NS}/pods/{_POD}/{_CONTAINER}/(?P=container)/logs/(?:rotated/)?[^/]+$"),
)
_NODE_PATHS = (
    re.compile(rf"(?:^|/){_NS}_{_POD}_[\da-f-]{{32,36}}/{_CONTAINER}/\d+\.log[^/]*$"),  # /var/log/pods
    re.compile(rf"(?:^|/){_POD}_{_NS}_{_CONTAINER}-[\da-f]{{64}}\.log[^/]*$"),  # /var/log/containers
)


def take_origin(fields: dict[str, str], known: Origin) -> Origin:
    """`known`, with its gaps filled by fields. Those that fill one are removed."""
    origin = dict(known)
    for part, name, bare in _candidates(tuple(fields)):
        value = fields[name].strip()
        if part in origin or not value or value.startswith("unknown_service"):
            continue
        if not bare or (_VALID[part].fullmatch(value) and "pod" not in known):
            origin[part] = value
            del fields[name]
    return origin


def namespace_of(labels: Mapping[str, object]) -> str | None:
    """Prometheus puts `exported_` before a series' own label where the scraped pod has one of that name."""
    texts = {name: str(value) for name, value in labels.items()}
    return texts.get("exported_namespace") or take_origin(texts, {}).get("namespace")


def origin_in_bundle(path: str) -> Origin:
    return next((found.groupdict() for one in _BUNDLE_PATHS if (found := one.search(path))), {})


def origin_on_node(path: str) -> Origin:
    return next((found.groupdict() for one in _NODE_PATHS if (found := one.search(path))), {})


@lru_cache(maxsize=1024)
def _candidates(names: tuple[str, ...]) -> list[tuple[str, str, bool]]:
    folded = {name: re.sub(r"[\W_]", "", name.lower()) for name in names}
    patterns = [(part, one, False) for part, spellings in _QUALIFIED.items() for one in spellings]
    patterns += [(part, one, True) for part, one in _BARE.items()]
    return [
        (part, name, bare)
        for part, pattern, bare in patterns
        for name in names
        if re.fullmatch(pattern, folded[name])
    ]
