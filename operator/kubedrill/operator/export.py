"""An incident as an experiment for plain `chaos run`. Exported ones name this module as their control."""

import logging
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chaoslib.exceptions import InterruptExecution
from chaoslib.experiment import ensure_experiment_is_valid

from kubedrill.apps.own.loading import load_app
from kubedrill.apps.profile import profile_of
from kubedrill.cluster import monitoring, ownership, providers, site
from kubedrill.cluster.health import RECOVERED_SECONDS
from kubedrill.cluster.kube import Kube
from kubedrill.cluster.pacing import Pacer
from kubedrill.cluster.testbed import Testbed
from kubedrill.formats.documents import Json
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.plan import Plan
from kubedrill.formats.withholding import Withholder, restored, restorer
from kubedrill.operator import activities
from kubedrill.operator.deployment import deployed
from kubedrill.operator.experiment import STEADY_WITHIN, activity, compile_experiment
from kubedrill.operator.hosting import load_applications
from kubedrill.operator.sweeping import sweep
from kubedrill.planning.scope import connection_for, require_allowed, require_own, runs_alone

_EXTENSION = "kubedrill"
_log = logging.getLogger("chaostoolkit")
_staged = ExitStack()  # chaoslib calls `cleanup_control` with no argument, so this cannot be passed to it.


def exported(plan: Plan, app: Path | None = None) -> Json:
    """An application's Secrets are not in it. When it runs, it takes them from the folder `app`."""
    if plan.expert:
        raise BadInput("an expert incident is no experiment for `chaos run`, since no rollback would cure it")
    require_own(plan := Withholder(plan).plan)
    experiment = compile_experiment(plan)
    if not profile_of(plan).trusted:
        experiment["configuration"]["app"] = str(app or "")
    experiment["title"] = experiment["title"].replace("$", "$$")  # chaoslib reads $name as its variable.
    # The control waits for the shop to settle, so the hypothesis need allow no time for that.
    experiment["configuration"] |= {
        "context": "",
        "allow_cluster_wide": False,
        "hold": RECOVERED_SECONDS,
        "within": 0,
    }
    experiment["controls"] = [{"name": "shop", "provider": {"type": "python", "module": __name__}}]
    experiment["rollbacks"].append(
        activity(
            "action", "wait for recovery", "health", hold=RECOVERED_SECONDS, within=plan.deadlines.recovery
        )
    )
    experiment["extensions"] = [{"name": _EXTENSION, "version": 2, "plan": plan.model_dump(mode="json")}]
    ensure_experiment_is_valid(experiment)
    return experiment


def before_experiment_control(context: Json, configuration: Json, **_: Any) -> None:
    """Deploys the shop, and gives the activities their connection."""
    try:
        (extension,) = (entry for entry in context["extensions"] if entry["name"] == _EXTENSION)
        _stage(Plan(**extension["plan"]), configuration)
    except Exception as error:  # chaoslib would swallow any other, and go on without a shop.
        raise InterruptExecution(f"kubedrill could not set the experiment up: {error}") from error


def cleanup_control() -> None:
    _staged.close()


def _with_secrets(plan: Plan, configuration: Json) -> Plan:
    if not plan.app or not (folder := configuration.get("app")):
        if plan.app and plan.app.withheld:
            raise BadInput(f"it takes its Secrets from the folder of {plan.app.name}: --var app=DIR")
        return plan
    secrets = load_app(Path(folder), _log.info).secrets_in(plan.namespace)
    configuration["restore"] = restorer(plan, secrets)
    return restored(plan, secrets)


def _stage(plan: Plan, configuration: Json) -> None:
    require_own(plan)  # The file may have been edited since, or exported by an earlier release.
    named, stop = configuration["context"], threading.Event()
    require_allowed("it", plan, cluster_wide=True, isolated=not named)
    plan = _with_secrets(plan, configuration)
    kube = Kube(context=named) if named else providers.kept().connect()
    if not (known := site.load(kube)):
        raise KubedrillError(
            f"the cluster is not prepared: run `kubedrill cluster install --context {named}`"
        )
    if lack := known.lacks(plan.needs):
        raise KubedrillError(lack)
    if plan.cluster_wide and named and configuration["allow_cluster_wide"] not in (True, "true"):
        raise KubedrillError(
            "it changes objects that have no namespace. To allow that: --var allow_cluster_wide=true"
        )
    sweep(kube, _log.info)
    shops = kube.items("Namespace", labels=ownership.INCIDENTS)
    if runs_alone(plan) and any(shop["status"]["phase"] == "Active" for shop in shops):
        raise KubedrillError("its fault reaches the whole cluster, where another incident is being played")

    _log.info("Starting %s in %s", profile_of(plan).title, configuration["namespace"])
    load_applications(kube, [plan])
    monitoring.await_ready(kube)
    _staged.enter_context(deployed(plan, Testbed(kube, known, Pacer(), stop)))
    configuration |= {"kube": connection_for(plan, kube), "registry": known.registry, "stop": stop}
    activities.health(RECOVERED_SECONDS, STEADY_WITHIN, configuration)
