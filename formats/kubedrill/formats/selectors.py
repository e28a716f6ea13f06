"""Label selectors, as Kubernetes objects hold them."""

from kubedrill.formats.documents import Json


def selects(selector: Json, labels: Json) -> bool:
    def holds(term: Json) -> bool:
        found = labels.get(term["key"]) in term["values"] if term.get("values") else term["key"] in labels
        return found == (term["operator"] in ("In", "Exists"))

    exact = selector.get("matchLabels", {}).items() <= labels.items()
    return exact and all(map(holds, selector.get("matchExpressions", [])))
