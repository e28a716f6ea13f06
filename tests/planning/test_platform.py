"""Scenarios that add parts to the shop, or that break the platform. These are plans, with no cluster."""

import base64
from datetime import UTC, datetime

import pytest
import yaml
from cryptography import x509

from kubedrill.cluster.site import Site
from kubedrill.formats import scenario
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import Recipe
from kubedrill.formats.platform import DNS_SERVER, WORKER
from kubedrill.formats.progress import Reporter
from kubedrill.operator.experiment import compile_experiment
from kubedrill.planning import scope
from kubedrill.planning.draws import Replay, draw, replayed
from kubedrill.planning.selection import Selection, select


def planned(name, **changes):
    document = yaml.safe_load(scenario.built_in()[name].read_text()) | changes
    return draw(scenario.Scenario(**document), 1, Recipe(fixed_names=True)).plan


def test_a_platform_incident_runs_alone_and_its_objects_are_not_its_own():
    plan = planned("node-left-cordoned")
    assert plan.roots[0].change.entity == WORKER
    assert (scope.runs_alone(plan), plan.cluster_wide, plan.cluster_objects()) == (True, True, set())
    assert WORKER not in {change.entity for change in plan.baseline}
    assert plan.namespace not in str(plan.roots[0].change.after)  # No label makes it the incident's.


def test_the_dns_is_restarted_in_its_own_namespace():
    settling = compile_experiment(planned("cluster-dns-rewrite"))["rollbacks"][-1]
    assert settling["provider"]["arguments"] == {"namespace": DNS_SERVER.namespace, "deployment": "coredns"}


@pytest.mark.parametrize(("name", "ever"), [("node-left-cordoned", True), ("cluster-dns-rewrite", False)])
def test_a_fault_is_not_latent_in_settings_that_the_dns_reloads_by_itself(name, ever):
    asked = scenario.Scenario(**yaml.safe_load(scenario.built_in()[name].read_text()) | {"latent": True})
    assert (
        any(draw(asked, seed, Recipe(difficulty="normal")).plan.roots[0].latent for seed in range(6)) == ever
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"needs": []}, r"only Node/node-2 can be edited, with `needs: \[platform\]`"),
        ({"triggers": [{"object": "Node/node-1", "patch": {"spec": {}}}]}, "only Node/node-2"),
        ({"triggers": [{"object": "Deployment/coredns", "delete": True}]}, "neither deleted"),
        ({"setup": [{"object": "ConfigMap/coredns", "patch": {"data": {}}}]}, "nor part of a setup"),
        ({"settle": [{"action": "retry-pods", "deployment": "coredns"}]}, "only patched or restarted"),
    ],
)
def test_a_scenario_that_asks_too_much_of_the_platform_is_refused(changes, message):
    with pytest.raises(BadInput, match=message):
        planned("node-left-cordoned", **changes)


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda plan: plan["needs"].remove("platform"), "not the incident's own"),
        (
            lambda plan: plan["roots"][0]["change"]["after"]["metadata"].update(name="node-1"),
            "not the incident's own",
        ),
        (lambda plan: plan["roots"][0]["change"].update(after=None), "deletes an object of the platform's"),
    ],
)
def test_a_stored_plan_gets_no_more_of_the_platform_than_a_scenario(alter, message):
    alter(plan := planned("node-left-cordoned").model_dump(mode="json"))
    with pytest.raises(BadInput, match=message):
        replayed(Replay(scenario="any", family="any", seed=1, plan=plan))


def test_only_the_embedded_cluster_is_broken_and_only_ours_get_an_ingress():
    def met(in_cluster=False, **fields):
        known = Site(kubedrill="1", registry="r", one_machine=True, unmet={}, **fields)
        return [
            need
            for need in ("amd64", "ingress", "platform")
            if not known.lacks([need], in_cluster=in_cluster)
        ]

    assert met(light_nodes=True) == ["amd64", "ingress", "platform"]
    assert met() == ["amd64", "ingress"]
    assert met(named=True) == met(light_nodes=True, in_cluster=True) == ["amd64"]
    assert met(amd64=False) == []


def test_a_need_that_is_unmet_leaves_a_scenario_out_unless_it_is_named():
    def chosen(*names):
        selection = Selection(names, seed=1, count=17, difficulty="easy", unmet=frozenset(["platform"]))
        return {
            need for one in select(selection, Reporter(print), cluster_decoys=True) for need in one.plan.needs
        }

    assert chosen() & {"ingress", "platform"} == {"ingress"}
    assert "platform" in chosen("node-tainted")


def test_a_stateful_cache_takes_the_deployments_place():
    names = {(change.entity.kind, change.entity.name) for change in planned("ordinals-shifted").baseline}
    assert {kind for kind, name in names if name == "valkey"} == {"Service", "StatefulSet"}


def test_a_seed_gives_the_same_certificates_and_only_the_faults_has_expired():
    plan = planned("stale-certificate-restored")
    assert plan == planned("stale-certificate-restored")
    sound, stale = (
        x509.load_pem_x509_certificate(base64.b64decode(item["data"]["tls.crt"]))
        for item in (plan.roots[0].change.before, plan.roots[0].change.after)
    )
    (trust,) = [change.after for change in plan.baseline if change.entity.name == "gateway-trust"]
    for one in (sound, stale):
        one.verify_directly_issued_by(x509.load_pem_x509_certificate(trust["data"]["ca.crt"].encode()))
    assert stale.not_valid_after_utc < datetime.now(UTC) < sound.not_valid_after_utc
