"""What every provider's cluster does, once it is prepared. A test module subclasses this for its `kube`."""

from kubedrill.cluster import execution, monitoring, site
from kubedrill.cluster.provider import holds
from kubedrill.formats.entity import Entity
from tests.support import eventually
from tests.support.pods import await_phase, create_namespace, create_pod, image

SLEEP = "import time; time.sleep(999)"


class Conformance:
    def test_its_nodes_are_ready_and_the_probes_agree_with_their_number(self, kube):
        nodes = kube.items("Node")
        workers = [node for node in nodes if not node["spec"].get("taints")]
        assert all(map(holds, nodes))
        assert list(site.load(kube).unmet) == ([] if len(workers) > 1 else ["several-nodes"])

    def test_monitoring_answers_through_the_api(self, kube):
        monitor = monitoring.Monitor(kube, monitoring.NAMESPACE)
        nodes = len(kube.items("Node"))
        eventually(lambda: len(monitor.query('up{job="kubelet", metrics_path=""} == 1')), nodes)
        eventually(lambda: len(monitor.query('up{job="kubelet", metrics_path=~".*cadvisor"} == 1')), nodes)

    def test_a_wrong_tag_is_not_found(self, kube):
        create_namespace(kube, "pull")
        create_pod(kube, "pull", "typo", "", container={"image": image(kube, "shop/cart", "0.0.1")})
        eventually(lambda: any("cart:0.0.1: not found" in e["message"] for e in kube.items("Event", "pull")))
        kube.delete(Entity("cluster", "Namespace", "pull"))

    def test_a_service_is_reached_by_name_until_a_policy_forbids_it(self, kube):
        create_namespace(kube, "talk")
        listen = f"import socket; s = socket.create_server(('', 8080), backlog=999); {SLEEP}"
        create_pod(kube, "talk", "server", listen, labels={"app": "server"})
        create_pod(kube, "talk", "client", SLEEP)
        metadata = {"name": "server", "namespace": "talk"}
        service = {"selector": {"app": "server"}, "ports": [{"port": 8080}]}
        kube.create({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": service})
        client = Entity.of(await_phase(kube, "talk", "client", "Running"))

        def attempt():
            code = "import socket\ntry: socket.create_connection(('server', 8080), 1)\n"
            code += "except OSError as error: print(type(error).__name__, end='')"
            return execution.output(kube, client, "main", ["python", "-c", code])

        eventually(attempt, b"")
        policy = {"podSelector": {}, "policyTypes": ["Ingress"]}
        kube.create(
            {
                "apiVersion": "networking.k8s.io/v1",
                "kind": "NetworkPolicy",
                "metadata": metadata,
                "spec": policy,
            }
        )
        eventually(attempt, b"TimeoutError")
        kube.delete(Entity("cluster", "Namespace", "talk"))

    def test_a_claim_keeps_its_data_between_pods_and_goes_with_its_namespace(self, kube, stored_notes):
        create_namespace(kube, "disk")
        claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
        metadata = {"name": "data", "namespace": "disk"}
        kube.create(
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim}
        )
        mounted = {
            "container": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
            "spec": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]},
        }
        for name, code in (
            ("writer", "open('/data/note', 'w').write('kept')"),
            ("reader", "print(open('/data/note').read())"),
        ):
            create_pod(kube, "disk", name, code, **mounted)
            await_phase(kube, "disk", name, "Succeeded")
        assert kube.read("GET", "/api/v1/namespaces/disk/pods/reader/log") == b"kept\n"

        volume = kube.get("PersistentVolumeClaim", "data", "disk")["spec"]["volumeName"]
        assert stored_notes() == 1
        kube.delete(Entity("cluster", "Namespace", "disk"))
        eventually(lambda: (kube.get("PersistentVolume", volume), stored_notes()), (None, 0))
