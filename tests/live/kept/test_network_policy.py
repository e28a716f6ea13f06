"""Each case applies policies, and then tries real connections from every client to every port."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubedrill.formats.entity import Entity
from tests.support import eventually
from tests.support.pods import await_phase, create_namespace, create_pod

PORTS = ("tcp/8080", "tcp/9000", "tcp/9001", "tcp/9002", "udp/9000")
SERVER = f"""
import select, socket
sockets = []
for protocol, port in (entry.split("/") for entry in {PORTS}):
    s = socket.socket(type=socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM)
    s.bind(("", int(port)))
    protocol == "tcp" and s.listen(128)
    sockets.append(s)
while True:
    for s in select.select(sockets, [], [])[0]:
        s.accept()[0].close() if s.type == socket.SOCK_STREAM else s.sendto(*s.recvfrom(9))
"""
CLIENT = f"""
import json, socket, sys
from concurrent.futures import ThreadPoolExecutor
def reaches(entry):
    protocol, port = entry.split("/")
    s = socket.socket(type=socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM)
    s.settimeout(0.7)
    try:
        s.connect((sys.argv[1], int(port)))
        return protocol == "tcp" or (s.send(b"?") and s.recv(9) == b"?")
    except OSError:
        return False
print(json.dumps([e for e, ok in zip({PORTS}, ThreadPoolExecutor(9).map(reaches, {PORTS})) if ok]))
"""
# name: namespace, node, labels, and the number that it calls "api".
PODS = {
    "server": ("blue", "node-2", {"app": "server"}, 9001),
    "near": ("blue", "node-2", {"app": "web", "tier": "front"}, 9002),
    "far": ("blue", "node-1", {"app": "batch"}, 9000),
    "foreign": ("green", "node-1", {"app": "web"}, 8080),
}
PEERS = ("near", "far", "foreign")
ALL = list(PORTS)
WEB = {"podSelector": {"matchLabels": {"app": "web"}}}
GREEN = {"namespaceSelector": {"matchLabels": {"team": "green"}}}


def expression(key, operator, *values):
    return {"podSelector": {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}}


def everyone(*ports):
    return {peer: list(ports) for peer in PEERS}


# Each is the rules of one direction, and what is then open between the server and its peers. "PEERS" stands
# for `from` or `to`, and <name> for a pod's address.
BOTH_WAYS = {
    "no rule denies all": ([], {}),
    "a pod selector means this namespace": ([{"PEERS": [WEB]}], {"near": ALL}),
    "an empty pod selector": ([{"PEERS": [{"podSelector": {}}]}], {"near": ALL, "far": ALL}),
    "a namespace selector": ([{"PEERS": [GREEN]}], {"foreign": ALL}),
    "both in one peer must both fit": (
        [{"PEERS": [WEB | {"namespaceSelector": {}}]}],
        {"near": ALL, "foreign": ALL},
    ),
    "either of two peers": (
        [{"PEERS": [expression("app", "In", "batch", "x"), GREEN]}],
        {"far": ALL, "foreign": ALL},
    ),
    "NotIn fits a missing label": ([{"PEERS": [expression("tier", "NotIn", "front")]}], {"far": ALL}),
    "Exists": ([{"PEERS": [expression("tier", "Exists")]}], {"near": ALL}),
    "DoesNotExist": ([{"PEERS": [expression("tier", "DoesNotExist")]}], {"far": ALL}),
    "a selector that fits nobody": ([{"PEERS": [expression("app", "In", "none")]}], {}),
    "an address block with an exception": (
        [{"PEERS": [{"ipBlock": {"cidr": "10.244.0.0/16", "except": ["<far>/32"]}}]}],
        {"near": ALL, "foreign": ALL},
    ),
    "one block's exception is another's to allow": (
        [
            {
                "PEERS": [
                    {"ipBlock": {"cidr": "10.244.0.0/16", "except": ["10.244.0.0/22"]}},
                    {"ipBlock": {"cidr": "<far>/32"}},
                ]
            }
        ],
        {"near": ALL, "far": ALL},
    ),
    "a port is TCP unless it says otherwise": ([{"ports": [{"port": 9000}]}], everyone("tcp/9000")),
    "a whole protocol": ([{"ports": [{"protocol": "UDP"}]}], everyone("udp/9000")),
    "SCTP opens no other protocol": ([{"ports": [{"protocol": "SCTP", "port": 9000}]}], {}),
    "a range": ([{"ports": [{"port": 9000, "endPort": 9001}]}], everyone("tcp/9000", "tcp/9001")),
    "rules add up": (
        [
            {"PEERS": [WEB], "ports": [{"port": 8080}]},
            {"PEERS": [GREEN], "ports": [{"port": 9000, "protocol": "UDP"}]},
        ],
        {"near": ["tcp/8080"], "foreign": ["udp/9000"]},
    ),
}
NAMED = [{"ports": [{"port": "api"}]}]
CASES = [
    *(
        pytest.param(direction, *case, id=f"{direction}: {name}")
        for direction in ("Ingress", "Egress")
        for name, case in BOTH_WAYS.items()
    ),
    pytest.param("Ingress", NAMED, everyone("tcp/9001"), id="Ingress: a named port"),
    pytest.param(
        "Egress", NAMED, {p: [f"tcp/{PODS[p][3]}"] for p in PEERS}, id="Egress: a name is the receiver's"
    ),
]


@pytest.fixture(scope="module")
def addresses(kube):
    for name in ("blue", "green"):
        create_namespace(kube, name, {"team": name})
    for name, (namespace, node, labels, api) in PODS.items():
        ports = {"ports": [{"name": "api", "containerPort": api}]}
        create_pod(kube, namespace, name, SERVER, node=node, labels=labels, container=ports)
    spec = {"selector": {"app": "server"}, "ports": [{"port": 8080}]}
    service = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "server", "namespace": "blue"},
        "spec": spec,
    }
    found = {name: await_phase(kube, PODS[name][0], name, "Running")["status"]["podIP"] for name in PODS}
    return found | {"service": kube.create(service)["spec"]["clusterIP"]}


@pytest.fixture
def reach(kubectl, addresses):
    def ports(client, target):
        return json.loads(
            kubectl("exec", "-n", PODS[client][0], client, "--", "python", "-c", CLIENT, addresses[target])
        )

    def matrix(direction):
        pairs = [(peer, "server") if direction == "Ingress" else ("server", peer) for peer in PEERS]
        with ThreadPoolExecutor(len(pairs)) as pool:
            return {
                peer: seen
                for peer, seen in zip(PEERS, pool.map(lambda p: ports(*p), pairs), strict=True)
                if seen
            }

    matrix.ports = ports
    return matrix


@pytest.fixture
def restrict(kube, addresses):
    created = []

    def apply(direction, rules, app="server"):
        text = json.dumps(rules).replace("PEERS", "from" if direction == "Ingress" else "to")
        for name, address in addresses.items():
            text = text.replace(f"<{name}>", address)
        spec = {
            "podSelector": {"matchLabels": {"app": app}},
            "policyTypes": [direction],
            direction.lower(): json.loads(text),
        }
        metadata = {"generateName": "case-", "namespace": "blue"}
        policy = {
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": metadata,
            "spec": spec,
        }
        created.append(kube.create(policy))

    yield apply
    for policy in created:
        kube.delete(Entity.of(policy))


@pytest.mark.parametrize(("direction", "rules", "expected"), CASES)
def test_policy(reach, restrict, direction, rules, expected):
    eventually(lambda: reach(direction), everyone(*ALL))
    restrict(direction, rules)
    eventually(lambda: reach(direction), expected, 30)


def test_replies_and_the_other_direction_stay_open(reach, restrict):
    restrict("Egress", [])
    eventually(lambda: (reach("Egress"), reach("Ingress")), ({}, everyone(*ALL)))


def test_policies_add_up_and_both_ends_must_agree(reach, restrict):
    restrict("Ingress", [{"ports": [{"port": 8080}]}])
    restrict("Ingress", [{"ports": [{"port": 9000}]}])
    restrict("Egress", [{"ports": [{"port": 9000, "endPort": 9002}]}], app="batch")
    eventually(lambda: reach("Ingress"), everyone("tcp/8080", "tcp/9000") | {"far": ["tcp/9000"]})


def test_a_service_is_no_way_round_and_a_pod_always_reaches_itself(reach, restrict):
    restrict("Ingress", [{"PEERS": [WEB]}])
    expected = {"near": ["tcp/8080"], "far": [], "server": ["tcp/8080"]}
    eventually(lambda: {client: reach.ports(client, "service") for client in expected}, expected)


def test_rules_follow_labels(kube, reach, restrict):
    restrict(
        "Ingress",
        [{"PEERS": [expression("badge", "Exists"), {"namespaceSelector": {"matchLabels": {"badge": "a"}}}]}],
    )
    eventually(lambda: reach("Ingress"), {})
    for entity in (Entity("blue", "Pod", "far"), Entity("cluster", "Namespace", "green")):
        kube.patch(entity, {"metadata": {"labels": {"badge": "a"}}})
    eventually(lambda: reach("Ingress"), {"far": ALL, "foreign": ALL})
