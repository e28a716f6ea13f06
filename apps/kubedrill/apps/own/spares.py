"""Keeps a spare apart from the team's object that it is a copy of."""

from kubedrill.formats.documents import Json
from kubedrill.formats.entity import NAME_LABELS


def as_spare(item: Json) -> Json:
    """Its labels and selectors follow its new name. A spare StatefulSet has no pod, and so no claim."""
    name, spec = item["metadata"]["name"], dict(item.get("spec", {}))

    def relabelled(labels: Json) -> Json:
        return labels | dict.fromkeys([key for key in NAME_LABELS if key in labels] or NAME_LABELS[:1], name)

    if item["kind"] == "Service" and "selector" in spec:
        spec["selector"] = relabelled(spec["selector"])
    elif item["kind"] in ("Deployment", "StatefulSet"):
        template, selector = spec["template"], spec["selector"]
        wanted = relabelled(selector.get("matchLabels", {}))
        labels = relabelled(template["metadata"]["labels"]) | wanted
        spec["selector"] = {"matchLabels": wanted}
        spec["template"] = template | {"metadata": template["metadata"] | {"labels": labels}}
        spec["replicas"] = 0
    else:
        return item
    own = item["metadata"].get("labels", {})
    named = {"labels": relabelled(own)} if own.keys() & set(NAME_LABELS) else {}
    return item | {"metadata": item["metadata"] | named, "spec": spec}
