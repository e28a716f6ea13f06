"""The commands as functions. A keyword is the option of the same name, and has its default.

Each imports its work when it is called, since the operator's libraries take seconds to load.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kubedrill.agent.agents import find_agent
from kubedrill.agent.attempt import Agent
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.naming import named
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats import limits
from kubedrill.formats.captured import Capture
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import ProgressEvent, Reporter
from kubedrill.workflows.outcomes import Completed

type File = str | os.PathLike[str]
type OneOrMore = File | Iterable[File]
type Callback = Callable[[ProgressEvent], object] | None


def make_agent(
    name: str,
    *,
    display_name: str | None = None,
    prompt: File | None = None,
    tools: str = "files",
    time_limit: int | None = None,
    price: Sequence[float] = (),
    api: str | None = None,
    base_url: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    max_turns: int | None = None,
    context_window: int | None = None,
    files: OneOrMore = (),
    image: str | None = None,
    env: OneOrMore = (),
    allow_hosts: OneOrMore = (),
) -> Agent:
    """What `--agent` and its options make. `display_name` is `--name`. For a drill, say `prompt="live"`."""
    from kubedrill.agent.sandboxes import image_id

    _require_positive(time_limit=time_limit, max_turns=max_turns, context_window=context_window)
    agent = find_agent(
        name,
        prompt=None if prompt is None else os.fspath(prompt),
        tools=tools,
        api=api,
        time_limit=time_limit,
        price=price,
        base_url=base_url,
        model_options=model_options,
        max_turns=max_turns,
        context_window=context_window,
        equipment=Equipment.gather(
            _paths(files), image and image_id(image), _texts(env), _texts(allow_hosts)
        ),
    )
    return named(agent, display_name)


def generate(
    scenarios: OneOrMore = (),
    *,
    out: File,
    suite: str | None = None,
    count: int | None = None,
    seed: int | None = None,
    difficulty: str | None = None,
    window: str = "30s",
    fixed_names: bool = False,
    catalogue: str | None = None,
    app: File | None = None,
    jobs: int | None = None,
    cluster: str | ClusterOptions = "auto",
    progress: Callback = None,
) -> Completed:
    """Plays scenarios, and saves the certified incidents in `out`."""
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import generating

    _require_positive(jobs=jobs)
    selection = Selection(
        _texts(scenarios), seed, count, difficulty, window, fixed_names, catalogue, _path(app), suite
    )
    return generating.generate(selection, _cluster(cluster), Path(out), Reporter(progress), jobs=jobs)


def evaluate(
    incidents: File,
    *,
    out: File,
    agent: str | Agent = "triage",
    repeats: int = 3,
    jobs: int = 1,
    sandbox: str = "auto",
    max_cost: float | None = None,
    progress: Callback = None,
) -> Completed:
    """Has an agent investigate the saved incidents of a folder, and saves its trials in `out`."""
    from kubedrill.workflows import evaluating

    _require_positive(repeats=repeats, jobs=jobs)
    return evaluating.evaluate(
        Path(incidents),
        Path(out),
        Reporter(progress),
        agent=make_agent(agent) if isinstance(agent, str) else agent,
        repeats=repeats,
        jobs=jobs,
        sandbox=sandbox,
        max_cost=max_cost,
    )


def drill(
    scenarios: OneOrMore = (),
    *,
    out: File,
    runbook: File | None = None,
    values: Mapping[str, str] | None = None,
    step_limit: int | None = None,
    agent: str | Agent | None = None,
    read_only: bool = False,
    max_cost: float | None = None,
    count: int | None = None,
    seed: int | None = None,
    repeats: int = 1,
    difficulty: str = "normal",
    fixed_names: bool = False,
    catalogue: str | None = None,
    app: File | None = None,
    jobs: int | None = None,
    cluster: str | ClusterOptions = "auto",
    sandbox: str = "auto",
    progress: Callback = None,
) -> Completed:
    """Holds live incidents for a runbook or an agent, and saves the graded trials in `out`."""
    from kubedrill.drills.agent_runbooks import with_runbooks
    from kubedrill.planning.selection import Selection
    from kubedrill.workflows import drilling, runbooks
    from kubedrill.workflows.drilling_agents import drill_each

    _require_positive(repeats=repeats, jobs=jobs, step_limit=step_limit)
    for wrong, complaint in (
        (runbook is None and agent is None, "give either runbook or agent"),
        (agent is not None and (values or step_limit), "values and step_limit go with runbook alone"),
        (agent is None and max_cost is not None, "max_cost goes with agent"),
        ((step_limit or 0) > limits.STEP_SECONDS, f"step_limit is at most {limits.STEP_SECONDS}"),
    ):
        if wrong:
            raise BadInput(complaint)
    texts = {name: str(value) for name, value in (values or {}).items()}
    report, steps = Reporter(progress), None
    agent = make_agent(agent, prompt="live") if isinstance(agent, str) else agent
    if agent and agent.settings.prompt_sha256 == make_agent("triage").settings.prompt_sha256:
        raise BadInput('that agent has the prompt for a snapshot. For a drill, make it with prompt="live".')
    if runbook is not None and agent:
        agent = with_runbooks(agent, Path(runbook))
    elif runbook is not None:
        steps = runbooks.ready_runbooks(Path(runbook), texts, _path(app), report)
    selection = Selection(
        _texts(scenarios), seed, count, difficulty, "30s", fixed_names, catalogue, _path(app)
    )
    drills = drilling.plan_drills(selection, _cluster(cluster), report, jobs=jobs)
    if steps:
        return drilling.drill_runbook(
            drills,
            Path(out),
            report,
            runbook=steps,
            step_limit=step_limit,
            read_only=read_only,
            repeats=repeats,
            sandbox=sandbox,
        )
    assert agent
    return drill_each(
        drills,
        Path(out),
        report,
        agents=[agent],
        read_only=read_only,
        repeats=repeats,
        sandbox=sandbox,
        max_cost=max_cost,
    )


def capture(
    namespace: str,
    *,
    out: File,
    context: str | None = None,
    since: str | None = None,
    prometheus: str | None = None,
    start: str | None = None,
    end: str | None = None,
    timezone: str | None = None,
    bundle: OneOrMore = (),
    logs: OneOrMore = (),
    alerts: OneOrMore = (),
    metrics: OneOrMore = (),
    traces: OneOrMore = (),
    before: OneOrMore = (),
    after: OneOrMore = (),
    attach: OneOrMore = (),
    complete: bool = False,
    redact: OneOrMore = (),
    no_redact: bool = False,
    progress: Callback = None,
) -> Capture:
    """Makes a snapshot of your own incident in `out`. Returns what its `capture.json` holds."""
    asked_at = time.time()
    from kubedrill.workflows import capturing

    files = {"logs": logs, "alerts": alerts, "metrics": metrics, "traces": traces, "before": before}
    files |= {"after": after, "attach": attach, "bundle": bundle}
    request = capturing.CaptureRequest(
        namespace,
        asked_at,
        context,
        since,
        prometheus,
        start,
        end,
        timezone,
        complete=complete,
        redact=_texts(redact),
        no_redact=no_redact,
        **{name: _paths(given) for name, given in files.items()},
    )
    return capturing.capture(request, Path(out), Reporter(progress))


def _texts(given: OneOrMore) -> list[str]:
    return [os.fspath(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def _paths(given: OneOrMore) -> list[Path]:
    return list(map(Path, _texts(given)))


def _path(given: File | None) -> Path | None:
    return None if given is None else Path(given)


def _cluster(given: str | ClusterOptions) -> ClusterOptions:
    return ClusterOptions(given) if isinstance(given, str) else given


def _require_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise BadInput(f"{name} is at least 1, and {number} is not")
