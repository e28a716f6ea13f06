"""The choice of a cluster, and exported experiments. Nothing here starts one."""

import json

import pytest

from kubedrill.cli.options import ClusterChoice
from kubedrill.cli.target import Target
from kubedrill.formats.errors import BadInput
from tests.support import by_scenario, kubedrill, read_json


@pytest.mark.parametrize(
    ("options", "provider"),
    [({"node_image": "mine"}, "kind"), ({"nodes": 1}, "kind"), ({"context": "staging"}, "kubeconfig")],
)
def test_an_option_of_one_provider_chooses_it(options, provider):
    assert Target(**options).unchecked().name == provider


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choice": ClusterChoice.kubeconfig}, "your current context is never assumed"),
        ({"registry": "images.example/team"}, "--context NAME"),
        ({"context": ""}, "--context is empty"),
        ({"choice": ClusterChoice.embedded, "nodes": 1}, "--nodes is for --cluster kind"),
        ({"context": "a", "node_image": "b"}, "--node-image is for --cluster kind"),
        ({"context": "a", "registry": "team"}, "HOST"),
        ({"context": "a", "registry": "images.example/Team"}, "lower-case"),
        ({"context": "a", "registry": 'images.example/a", "b'}, "HOST"),
        ({"context": "a", "registry": "images.example/kubedrill"}, "agents would see the name"),
    ],
)
def test_options_that_make_no_sense_together(options, message):
    with pytest.raises(BadInput, match=message):
        Target(**options).unchecked()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "contexts: [{name: staging, context: {cluster: c}}]\ncurrent-context: staging",
            "Did you mean staging?",
        ),
        (None, "there are: none"),
        ("contexts: [", "cannot use"),
        ("", "cannot use"),
    ],
)
def test_a_context_that_is_not_there(monkeypatch, tmp_path, content, message):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    if content is not None:
        (tmp_path / "config").write_text(content)
    with pytest.raises(BadInput, match=message):
        Target(context="stagin").provider()


def test_a_stored_incident_is_exported_with_its_fault_and_a_shop_that_it_fits(recording):
    incident = by_scenario(recording)["quota-exhaustion"]
    experiment, plan = (
        json.loads(kubedrill("export", incident).stdout),
        read_json(incident / "incident.json")["plan"],
    )
    fault = json.loads(experiment["method"][0]["provider"]["arguments"]["document"])
    assert fault == plan["roots"][0]["change"]
    shop = experiment["extensions"][0]["plan"]["baseline"]
    assert fault["before"]["metadata"] in [change["after"]["metadata"] for change in shop]
