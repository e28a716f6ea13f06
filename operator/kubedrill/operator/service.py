"""The program of the operator's Deployment."""

import argparse
import logging
import shutil
import signal
from contextlib import suppress

from filelock import FileLock

from kubedrill.cluster import site
from kubedrill.cluster.kube import Kube
from kubedrill.operator.config import OperatorConfig
from kubedrill.operator.controller import operating
from kubedrill.operator.jobs import Jobs
from kubedrill.operator.results import RESULTS


def serve(jobs: int, allow_cluster_wide: bool) -> None:
    # A pod that was deleted by force may still be running when its successor starts.
    with FileLock(RESULTS / ".lock"):
        for partial in RESULTS.glob(".partial-*"):
            shutil.rmtree(partial)
        kube = Kube()
        sandbox = Jobs(kube, site.require(kube).registry)
        sandbox.sweep()
        config = OperatorConfig(
            RESULTS,
            jobs,
            allow_cluster_wide,
            sandbox,
            trial_jobs=jobs,
            liveness_endpoint="http://0.0.0.0:8080/healthz",
        )
        with operating(kube, config) as operator:
            logging.getLogger("kubedrill").info("Serving. `kubectl get incidents,trials` shows the work.")
            operator.running.result()


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("kubedrill").setLevel(logging.INFO)
    logging.getLogger("chaostoolkit").setLevel(logging.CRITICAL)  # Its failures are in the statuses.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = argparse.ArgumentParser()
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--allow-cluster-wide", action="store_true")
    with suppress(KeyboardInterrupt):
        serve(**vars(parser.parse_args()))
