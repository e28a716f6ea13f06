"""The order in which a batch asks for its incidents. A stand-in for the cluster certifies each at once."""

from unittest.mock import Mock

from kubedrill.formats import scenario
from kubedrill.formats.plan import Recipe
from kubedrill.operator.batch import Batch
from kubedrill.planning.draws import draw


def test_those_that_run_alone_go_last_and_the_order_is_otherwise_kept():
    kube, streams = Mock(), Mock()
    batch = Batch(kube, "run", 2, Mock(), streams)
    _, _, tell, _ = streams.watch.call_args.args
    kube.create.side_effect = lambda item: tell(
        "ADDED", item | {"status": {"phase": "Certified", "message": ""}}
    )
    for name in ("node-tainted", "quota-exhaustion", "cluster-dns-rewrite", "broken-rollout"):
        drawn = draw(scenario.find(name), 1, Recipe())
        batch.add("Incident", drawn, drawn.spec)

    played = [update.draw.scenario for update in batch.updates()]
    assert played == ["quota-exhaustion", "broken-rollout", "node-tainted", "cluster-dns-rewrite"]
