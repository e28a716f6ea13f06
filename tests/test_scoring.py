import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubedrill.formats.answer import parse_answer
from kubedrill.formats.errors import BadInput
from kubedrill.formats.trial import trials_in
from kubedrill.formats.truth import Truth
from kubedrill.scoring.score import score
from kubedrill.scoring.summary import summarise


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
        (b"{}", "no list of causes"),
        (b'{"entities": [{}]}', "entities.0.name"),
    ],
)
def test_a_malformed_answer_says_why(content, reason):
    with pytest.raises(BadInput, match=reason):
        parse_answer(content)


def test_an_incident_weighs_the_same_however_often_it_was_tried(recording):
    one, other = (
        {trial.incident: trial for trial in trials_in(recording)}.popitem()[1],
        trials_in(recording)[0],
    )
    missed = other.model_copy(update={"result": other.result.model_copy(update={"score": 0})})
    assert summarise([one, missed, missed, missed]).agents[0].mean_score == 0.5
