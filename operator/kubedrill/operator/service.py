"""The program of the operator's Deployment."""

import argparse
import logging
import shutil
import signal
from contextlib import suppress

from filelock import FileLock

from kubedrill.cluster import site
from kubedrill.cluster.kube import Kube
from kubedrill.operator.jobs import Jobs
from kubedrill.operator.results import RESULTS
from kubedrill.operator.runtime import Settings, operating


def serve(jobs: int, allow_cluster_wide: bool) -> None:
    # A pod that was deleted by force may still be running when its successor starts.
    with FileLock(RESULTS / ".lock"):
        for partial in RESULTS.glob(".partial-*"):
            shutil.rmtree(partial)
        kube = Kube()
        known = site.load(kube)
        assert known, "the operator is installed after the site"
        sandbox = Jobs(kube, known.registry)
        sandbox.sweep()
        settings = Settings(RESULTS, jobs, sandbox, allow_cluster_wide, jobs, "http://0.0.0.0:8080/healthz")
        with operating(kube, settings) as operator:
            logging.warning("Serving. `kubectl get incidents,trials` shows the work.")
            operator.running.result()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = argparse.ArgumentParser()
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--allow-cluster-wide", action="store_true")
    with suppress(KeyboardInterrupt):
        serve(**vars(parser.parse_args()))
