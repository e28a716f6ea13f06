"""Time and memory of `capture` on a large namespace, and on a tenth of it, after `kubedrill cluster up`."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from kubedrill.cluster import manifests, providers
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.waiting import until_clear
from kubedrill.formats.documents import Json
from kubedrill.formats.entity import Entity

OBJECTS, PODS, POD_MB = 5000, 40, 5
# Half JSON and half an access log. One line in twenty has a credential.
WRITER = f"""
import json, random, sys
left, number = {POD_MB} * 10**6, 0
while left > 0:
    number += 1
    path, size = f"/api/orders/{{random.randrange(10**6)}}", random.randrange(9999)
    if number % 2:
        line = json.dumps(dict(level="info", msg="request served", method="GET", path=path, status=200,
                               bytes=size, region="eu-west", trace_id=random.randbytes(16).hex()))
    else:
        path += "?token=" + random.randbytes(12).hex() if number % 20 == 0 else ""
        line = f'10.0.3.{{number % 255}} - - "GET {{path}} HTTP/1.1" 200 {{size}} "https://a.example/cart" '
        line += '"Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"'
    left -= sys.stdout.write(line + "\\n")
"""


def contents(namespace: str, share: int) -> list[Json]:
    """Of the idle workloads, each Deployment brings a ReplicaSet."""
    container = {"name": "main", "image": "registry.internal/infra/monitoring:1.0.0"}
    settings = {f"SETTING_{number}": f"value number {number}" for number in range(10)}
    items = []
    for number in range(OBJECTS // share // 4):
        labels, metadata = {"app": f"app-{number}"}, {"name": f"app-{number}", "namespace": namespace}
        variables = [{"name": name, "value": value} for name, value in settings.items()]
        template = {"metadata": {"labels": labels}, "spec": {"containers": [container | {"env": variables}]}}
        spec = {"replicas": 0, "selector": {"matchLabels": labels}, "template": template}
        items += [
            {"kind": "Deployment", "apiVersion": "apps/v1", "metadata": metadata, "spec": spec},
            {"kind": "ConfigMap", "metadata": metadata, "data": settings},
            {"kind": "Secret", "metadata": metadata, "stringData": {"password": os.urandom(12).hex()}},
        ]
    writer = {"restartPolicy": "Never", "containers": [container | {"command": ["python", "-c", WRITER]}]}
    names = (f"writer-{number}" for number in range(PODS // share))
    return items + [
        {"kind": "Pod", "metadata": {"name": n, "namespace": namespace}, "spec": writer} for n in names
    ]


def measure(kube: Kube, kubeconfig: Path, share: int) -> None:
    namespace = f"large-{os.urandom(3).hex()}"
    kube.create({"kind": "Namespace", "metadata": {"name": namespace}})
    try:
        until_clear(lambda: None if kube.get("ServiceAccount", "default", namespace) else "no account", 60)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(kube.create, contents(namespace, share)))

        def busy() -> str | None:
            time.sleep(5)
            done = all(pod["status"]["phase"] == "Succeeded" for pod in kube.items("Pod", namespace))
            deployments = kube.items("Deployment", namespace)
            return (
                None if done and all(map(manifests.rolled_out, deployments)) else "it is still being filled"
            )

        until_clear(busy, 900)
        context = yaml.safe_load(kubeconfig.read_text())["current-context"]
        with tempfile.TemporaryDirectory() as folder:
            command = ["capture", "--context", context, "--namespace", namespace, "--out", f"{folder}/one"]
            began = time.monotonic()
            process = subprocess.Popen(
                [Path(sys.executable).with_name("kubedrill"), *command],
                env=os.environ | {"KUBECONFIG": kubeconfig},
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("the capture failed")
            size, cpu = f"{OBJECTS // share} objects, {PODS * POD_MB // share} MB of logs", sum(usage[:2])
            print(
                f"{size}: {time.monotonic() - began:.0f} s, {cpu:.0f} s of CPU, {usage.ru_maxrss // 1000} MB"
            )
    finally:
        kube.delete(Entity("cluster", "Namespace", namespace))
        until_clear(lambda: "it is still there" if kube.get("Namespace", namespace) else None, 900)


def main() -> None:
    cluster = providers.kept()
    assert cluster.kubeconfig
    for share in (10, 1):
        measure(cluster.connect(), cluster.kubeconfig, share)


main()
