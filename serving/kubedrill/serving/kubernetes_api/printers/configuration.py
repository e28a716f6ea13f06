"""The rows of settings, accounts, quotas and admission."""

from kubedrill.formats.documents import Json
from kubedrill.serving.kubernetes_api.fields import at
from kubedrill.serving.kubernetes_api.printers.cells import UNSET, Cells, Printer, age, selector


def _count(item: Json, *paths: str) -> int:
    return sum(len(at(item, path, ())) for path in paths)


def _quota(item: Json) -> Cells:
    used, hard = at(item, "status.used", {}), at(item, "status.hard", {})
    shares = {name: f"{name}: {used.get(name, 0)}/{hard[name]}" for name in sorted(hard)}
    limits = [shares.pop(name) for name in list(shares) if name.partition(".")[0] == "limits"]
    return [", ".join(shares.values()), ", ".join(limits), age(item)]


def _binding(item: Json) -> Cells:
    def names(kind: str) -> str:
        return ", ".join(
            f"{one.get('namespace', '')}/{one['name']}" if kind == "ServiceAccount" else one["name"]
            for one in at(item, "subjects", [])
            if one["kind"] == kind
        )

    role = f"{at(item, 'roleRef.kind')}/{at(item, 'roleRef.name')}"
    return [role, age(item), *map(names, ("User", "Group", "ServiceAccount"))]


def _policy(item: Json) -> Cells:
    kind = at(item, "spec.paramKind")
    return [
        _count(item, "spec.validations"),
        f"{kind['apiVersion']}/{kind['kind']}" if kind else UNSET,
        age(item),
    ]


def _policy_binding(item: Json) -> Cells:
    reference, parameters = at(item, "spec.paramRef", {}), UNSET
    if reference.get("name"):
        parameters = f"{reference.get('namespace') or '*'}/{reference['name']}"
    elif "selector" in reference:
        parameters = selector(reference["selector"])
    return [at(item, "spec.policyName", ""), parameters, age(item)]


_BINDING = Printer("Name, Role, Age, Users*, Groups*, ServiceAccounts*", _binding)
_WEBHOOKS = Printer("Name, Webhooks, Age", lambda one: [_count(one, "webhooks"), age(one)])
PRINTERS = {
    "ConfigMap": Printer("Name, Data, Age", lambda one: [_count(one, "data", "binaryData"), age(one)]),
    "Secret": Printer(
        "Name, Type, Data, Age", lambda one: [at(one, "type", "Opaque"), _count(one, "data"), age(one)]
    ),
    "ServiceAccount": Printer("Name, Secrets, Age", lambda one: [_count(one, "secrets"), age(one)]),
    "ResourceQuota": Printer("Name, Request, Limit, Age", _quota),
    "RoleBinding": _BINDING,
    "ClusterRoleBinding": _BINDING,
    "MutatingWebhookConfiguration": _WEBHOOKS,
    "ValidatingWebhookConfiguration": _WEBHOOKS,
    "ValidatingAdmissionPolicy": Printer("Name, Validations, ParamKind, Age", _policy),
    "ValidatingAdmissionPolicyBinding": Printer("Name, PolicyName, ParamRef, Age", _policy_binding),
    "Lease": Printer("Name, Holder, Age", lambda one: [at(one, "spec.holderIdentity", ""), age(one)]),
}
