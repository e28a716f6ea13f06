from kubedrill.cluster import site
from kubedrill.cluster.images.catalogue import reference, relocated
from tests.support import eventually


def image(kube, *name):
    return relocated(reference(*name), site.load(kube).registry)


def create_namespace(kube, name, labels=None):
    kube.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
    eventually(lambda: kube.get("ServiceAccount", "default", name) is not None)


def create_pod(kube, namespace, name, code, *, node=None, labels=None, container=None, spec=None):
    """A pod that runs Python code."""
    python = {
        "name": "main",
        "image": image(kube, "infra/monitoring"),
        "command": ["python", "-u", "-c", code],
    }
    placement = {"nodeSelector": {"kubernetes.io/hostname": node}} if node else {}
    kube.create(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": name, "namespace": namespace, "labels": labels or {}},
            "spec": {
                "containers": [python | (container or {})],
                "restartPolicy": "Never",
                "terminationGracePeriodSeconds": 1,
                **placement,
                **(spec or {}),
            },
        }
    )


def await_phase(kube, namespace, name, phase):
    eventually(lambda: kube.get("Pod", name, namespace)["status"]["phase"], phase)
    return kube.get("Pod", name, namespace)
