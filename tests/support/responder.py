"""What a responder can see and use in any open drill, tried from the shell that a person is given."""

import json
import subprocess
from pathlib import Path

import yaml

from tests.support import eventually

CHART = Path(__file__).parents[1] / "data/settings-chart"


class Shell:
    def __init__(self, profile, folder):
        self._start = f"set -eo pipefail; . {profile}; export HOME={folder} no_proxy=127.0.0.1; cd; "
        self.namespace = self("echo $NAMESPACE").strip()

    def __call__(self, script, stdin=None, succeeds=True):
        done = subprocess.run(
            ["bash", "-c", self._start + script],
            input=stdin or "",
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert succeeds in (None, done.returncode == 0), f"{script}\n{done.stdout}{done.stderr}"
        return done.stderr if succeeds is False else done.stdout

    def items(self, what):
        return json.loads(self(f"kubectl get {what} -o json"))["items"]

    def prometheus(self, path):
        return json.loads(self(f"curl -sSfg $PROMETHEUS_URL/api/v1/'{path}'"))["data"]

    def api(self, path, accept):
        (user,) = yaml.safe_load(self("cat $KUBECONFIG"))["users"]
        server = "$(kubectl config view -o jsonpath='{.clusters[0].cluster.server}')"
        headers = f"-H 'Authorization: Bearer {user['user']['token']}' -H 'Accept: {accept}'"
        return self(f"curl -sSk {headers} {server}{path}")


class Responding:
    """Needs the fixtures `shell`, and `kube` for the whole cluster."""

    def test_reads_of_all_namespaces_show_its_own(self, shell):
        listed = shell.items("all,secrets,events,pvc,endpoints -A")
        assert {item["metadata"]["namespace"] for item in listed} == {shell.namespace}
        assert shell("kubectl get namespaces -o name").split() == [f"namespace/{shell.namespace}"]
        pod = shell.items("pods -l app=cart")[0]
        node = shell(f"kubectl describe node {pod['spec']['nodeName']}")
        assert pod["metadata"]["name"] in node
        assert [name for name in ("prometheus", "coredns", "kube-proxy-") if name in node] == []

    def test_it_sees_only_its_own_volumes(self, shell, kube):
        name = f"other-than-{shell.namespace[-6:]}"
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/x"}}
        claim = {"claimRef": {"namespace": "default", "name": name}}
        kube.call(
            "POST", "/api/v1/persistentvolumes", body={"metadata": {"name": name}, "spec": spec | claim}
        )
        try:
            bound = {claim["spec"]["volumeName"] for claim in shell.items("pvc")}
            assert bound
            assert {volume["metadata"]["name"] for volume in shell.items("pv --chunk-size 1")} == bound
            assert f"{shell.namespace}/" in shell("kubectl describe pv")
            assert "NotFound" in shell(f"kubectl get pv {name}", succeeds=False)
        finally:
            kube.call("DELETE", f"/api/v1/persistentvolumes/{name}")

    def test_the_api_does_not_describe_kubedrill(self, shell):
        for path, accept in (
            ("/openapi/v2", "application/json"),
            ("/openapi/v2", "application/com.github.proto-openapi.spec.v2@v1.0+protobuf"),
            ("/openapi/v3", "application/json"),
            ("/apis/", "application/json"),
        ):
            document = shell.api(path, accept)
            assert ("apps/v1" in document, "kubedrill" in document) == (True, False), (path, accept)
        for path in ("/openapi/v3/apis/kubedrill.dev/v1", "/apis/kubedrill.dev/v1"):
            assert "NotFound" in shell(f"kubectl get --raw {path}", succeeds=False)
        assert "replicas" in shell("kubectl explain deployment.spec --output plaintext-openapiv2")

    def test_prometheus_has_only_its_own_series(self, shell):
        own = {"namespace": shell.namespace}
        counted = shell.prometheus('query?query=count({__name__=~".%2B"})by(namespace)')["result"]
        assert [series["metric"] for series in counted] == [own]
        total = shell("promql 'count(kube_deployment_spec_replicas)'").split()[-1]
        assert int(total) == len(shell.items("deployments"))
        assert shell.prometheus("label/namespace/values") == [shell.namespace]
        assert "http_server_request_duration_seconds" in shell.prometheus("metadata")
        rules = [rule for group in shell.prometheus("rules")["groups"] for rule in group["rules"]]
        alerts = [alert for rule in rules for alert in rule.get("alerts", [])]
        assert {alert["labels"]["namespace"] for alert in alerts} == {shell.namespace}
        assert all(rule["alerts"] for rule in rules if rule.get("state") == "firing")

    def test_kubectl_top(self, shell, kube):
        eventually(lambda: " cart-" in shell("kubectl top pods -A --containers", succeeds=None), seconds=40)
        ((name, cpu, memory), *_) = map(
            str.split, shell("kubectl top pod -l app=cart --no-headers").splitlines()
        )
        assert (name[:5], cpu[-1], 10 < int(memory.removesuffix("Mi")) < 256) == ("cart-", "m", True)
        nodes = shell("kubectl top nodes --no-headers")
        assert (len(nodes.splitlines()), "unknown" in nodes) == (len(kube.items("Node")), False)

    def test_kubectl_debug_with_the_toolbox(self, shell):
        pod = shell.items("pods -l app=cart")[0]["metadata"]["name"]
        script = "curl -s localhost:8080/metrics | grep -c ^http_server | jq \\'. > 0\\'"
        shell(f"kubectl debug {pod} -c look --image $TOOLBOX_IMAGE --target cart -- sh -c $'{script}'")
        eventually(lambda: shell(f"kubectl logs {pod} -c look", succeeds=None), "true\n", seconds=60)

    def test_helm_rolls_a_release_back(self, shell):
        shell(f"helm install settings {CHART}; helm upgrade settings {CHART} --set colour=red")
        assert shell("helm list -q; helm list -qA").split() == ["settings", "settings"]
        shell("helm rollback settings")
        assert json.loads(shell("helm history settings -o json"))[-1]["description"] == "Rollback to 1"
        assert shell("kubectl get configmap colours -o jsonpath={.data.colour}") == "blue"
        shell("helm uninstall settings")
