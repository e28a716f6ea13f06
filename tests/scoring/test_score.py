import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedrill import api
from kubedrill.formats.answer import parse_answer, printed_answer
from kubedrill.formats.errors import BadInput
from kubedrill.formats.truth import Truth, load_truth
from kubedrill.scoring.score import Scorer
from tests.support import SHARED, by_scenario

ITBENCH = SHARED / "itbench"
needs_itbench = pytest.mark.skipif(not ITBENCH.is_dir(), reason=f"ITBench's truths are not in {ITBENCH}")


def score(truth, answer):
    return Scorer(truth).score(answer)


def group(kind, name, **more):
    return {"id": f"{name}-{kind}", "kind": kind, "name": name, "namespace": "shop", **more}


TRUTH = Truth(
    groups=[
        group("Deployment", "cart", root_cause=True),
        group("ReplicaSet", "cart-1"),
        group("Pod", "cart-1-a"),
        group("Node", "node-2", namespace=None, root_cause=True),
        group("Deployment", "web"),
        group("Pod", "web-1-a"),
    ],
    aliases=[
        ["cart-Deployment", "cart-1-ReplicaSet"],
        ["cart-1-a-Pod", "cart-1-ReplicaSet", "dangling"],
        ["web-Deployment", "web-1-a-Pod"],
    ],
)
CART, NODE = "shop/Deployment/cart", "cluster/Node/node-2"
names = st.lists(
    st.sampled_from([CART, NODE, "shop/Pod/cart-1-a", "shop/Pod/web-1-a", "shop/Service/x"]) | st.text()
)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([CART, NODE], 1),
        ([], 0),
        ([CART], 0),
        (["shop/Pod/cart-1-a", NODE], 1),
        ([CART, "shop/ReplicaSet/cart-1", "shop/Pod/cart-1-a", NODE], 1),
        ([" Shop / deploy / Cart ", "cluster/NODES/node-2"], 1),
        (["shop/deployment.apps/cart", NODE], 1),
        (["shop/Pod/cart-7c9d8b6f5d-m4n8p", NODE], 0),
        (["other/Deployment/cart", NODE], 0),
        (["shop/Service/cart", NODE], 0),
        (["shop/Deployment/cart-proxy", NODE], 0),
        (["Deployment/cart", NODE], 0),
        ([CART, NODE, "shop/Deployment/web", "shop/Pod/web-1-a"], 2 / 3),
        ([CART, NODE, "nonsense", "nonsense", "shop/svc/x", "shop/Service/x"], 2 / 4),
    ],
)
def test_precision_at_full_recall(answer, expected):
    assert score(TRUTH, answer).score == expected


def test_a_score_explains_itself():
    result = score(TRUTH, ["shop/Pod/cart-1-a", "shop/Deployment/web"])
    assert (result.found, result.missed, result.wrong) == ([CART], [NODE], ["shop/Deployment/web"])


@given(names, st.randoms(use_true_random=False))
def test_order_and_duplicates_are_irrelevant(answer, random):
    assert score(TRUTH, random.sample(answer * 2, 2 * len(answer))) == score(TRUTH, answer)


@given(names)
def test_a_wrong_name_never_helps(extra):
    answer = [CART, NODE, *extra]
    assert 0 < score(TRUTH, [*answer, "shop/Secret/other"]).score < score(TRUTH, answer).score


@pytest.mark.parametrize(
    "document",
    [
        {"contributing_factors": [{"name": CART, "reasoning": "", "evidence": ""}]},
        {
            "entities": [
                {"name": CART, "contributing_factor": True},
                {"name": NODE, "contributing_factor": False},
            ]
        },
        {"root_cause_entities": [CART]},
        {"root_cause_entities": [{"name": CART, "evidence": []}]},
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_all_shapes_of_answer(document, encoding):
    assert parse_answer(json.dumps(document).encode(encoding)) == [CART]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not JSON"),
        (b"[]", "holds a list"),
        (b"```\n{}\n```\n```\n{}\n```", "several code fences"),
        (b"{}", "no list of causes"),
        (b'{"entities": [{}]}', "entities.0.name"),
    ],
)
def test_a_malformed_answer_says_why(content, reason):
    with pytest.raises(BadInput, match=reason):
        parse_answer(content)


@given(names)
def test_a_missed_root_gives_zero(answer):
    assert score(TRUTH, [name for name in answer if name != NODE]).score == 0


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n{}\n```", "\ufeff ```JSON\r\n{}\r\n```\r\n", "```{}```", "It is:\n```\n{}\n```\nDone."],
)
def test_a_fence_changes_nothing(wrapping):
    document = json.dumps({"root_cause_entities": [{"name": CART, "evidence": ["```x```"]}]}, indent=2)
    assert parse_answer(wrapping.format(document).encode()) == [CART]


def test_the_last_printed_answer_is_found_among_other_output():
    first, last = (json.dumps({"root_cause_entities": [{"name": name}]}, indent=1) for name in (NODE, CART))
    assert parse_answer(printed_answer(f'{first}\n{{oops\n{last} bye\n{{"level": "info"}}'.encode())) == [
        CART
    ]
    assert printed_answer(b'{"level": "info"}\n' + b"{\n" * 9999) is None


def test_each_wrong_name_is_explained(recording):
    (incident,) = api.load_incidents(by_scenario(recording)["network-policy-block"])
    roles = {
        "shop-f49gr6/netpol/cart-ingress": "root",
        "shop-f49gr6/Deployment/storefront": "symptom",
        "shop-f49gr6/ResourceQuota/compute": "bystander",
        "shop-f49gr6/Deployment/redis": "absent",
        "cart": "malformed",
    }
    assert {verdict.name: verdict.role for verdict in api.score(incident, list(roles)).verdicts} == roles


def test_a_change_that_is_no_root_is_a_decoy(recording):
    (incident,) = api.load_incidents(by_scenario(recording)["network-policy-block"])
    elsewhere = replace(incident, truth=TRUTH)
    assert api.score(elsewhere, ["shop-f49gr6/netpol/cart-ingress"]).verdicts[0].role == "decoy"


@pytest.mark.parametrize(
    ("kind", "pattern", "name", "fits"),
    [
        ("Pod", "web-.*", "Deployment/web", True),
        ("Pod", "web-.*", "Deployment/web-v1", True),
        ("Pod", "web-.*", "StatefulSet/web", True),
        ("Pod", "web-.*", "Pod/web-0", True),
        ("Pod", "web-.*", "Pod/web-v1-7c9d8b6f5d-m4n8p", True),
        ("Pod", "web-.*", "ReplicaSet/web-7c9d8b6f5d", True),
        ("Pod", "web-.*", "Pod/web-proxy-7c9d8b6f5d-m4n8p", False),
        ("Pod", "web-.*", "Pod/web-proxy-m4n8p", False),
        ("Pod", "web-.*", "Deployment/web-proxy", False),
        ("Pod", "web-.*", "Deployment/valkey-web", False),
        ("Pod", "web-.*", "Service/web", False),
        ("Pod", r"web-\w+-\w{5}", "Deployment/web", True),
        ("Deployment", r"web\b", "Pod/web-7c9d8b6f5d-m4n8p", True),
        ("Deployment", r"web\b", "StatefulSet/web", False),
        ("Service", r"web\b", "Service/web-proxy", False),
        ("Service", r"api\b|web\b", "Service/api", True),
        ("Ingress", "web", "ingresses/web", True),
        ("Ingress", "web", "ing/web", True),
        ("NetworkChaos", ".*web-delay", "Schedule/shop-web-delay", True),
        ("Schedule", ".*web", "StressChaos/shop-web-stress-m4n8p", True),
    ],
)
def test_a_filter_means_one_workload(kind, pattern, name, fits):
    truth = Truth(groups=[{"id": "root", "kind": kind, "filter": [pattern], "root_cause": True}])
    assert score(truth, [f"any/{name}"]).score == fits


@needs_itbench
def test_itbenchs_cases_get_their_scores():
    cases = json.loads((ITBENCH / "cases.json").read_bytes())
    scored = [
        case | {"score": score(load_truth(ITBENCH / case["truth"]), case["answer"]).score} for case in cases
    ]
    assert cases
    assert scored == cases


@needs_itbench
def test_every_truth_of_itbench_loads_and_can_be_answered():
    scorers = {str(path.relative_to(ITBENCH)): Scorer(load_truth(path)) for path in ITBENCH.glob("*/*.yaml")}
    results = {name: scorer.score(scorer.roots) for name, scorer in scorers.items()}
    assert {result.score for result in results.values()} == {1}
    assert {name for name, result in results.items() if result.warnings} == {
        "v1/scenario_38.yaml",
        "v2/scenario_31.yaml",
    }
    assert scorers["v1/scenario_38.yaml"].score(["otel-demo/hpa/ad", "otel-demo/hpa/accounting"]).score == 1


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        (b'{"contributing_factors": []}', 1),
        (b'{"contributing_factors": ["shop/Deployment/cart"]}', 0),
        (b"?", 0),
        ("it wrote none", 0),
    ],
)
def test_the_right_answer_to_a_control_names_nothing(answer, points):
    control = Truth(groups=[group("Deployment", "cart")], control=True)
    assert Scorer(control).score_answer(answer)[1].score == points
