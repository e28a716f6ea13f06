"""Turns a command's scenarios, seed and difficulty into the incidents to play."""

import re
import secrets
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

from kubedrill.cli.options import DifficultyChoice
from kubedrill.cli.terminal import progress
from kubedrill.formats.errors import BadInput

if TYPE_CHECKING:
    from kubedrill.formats.plan import Recipe
    from kubedrill.formats.scenario import Scenario
    from kubedrill.operator.planning.draws import Draw


def recipe(difficulty: DifficultyChoice, window: str, fixed_names: bool, *, cluster_decoys: bool) -> "Recipe":
    from kubedrill.formats.plan import LONGEST_WINDOW, SHORTEST_WINDOW, Recipe

    spelled = re.fullmatch(r"([0-9]{1,6}) *([sm])", window.strip().lower())
    seconds = int(spelled[1]) * {"s": 1, "m": 60}[spelled[2]] if spelled else 0
    if not SHORTEST_WINDOW <= seconds <= LONGEST_WINDOW:
        raise BadInput(f"--window is a time from 30s to 30m, as in 90s or 10m, and {window!r} is not")
    return Recipe(
        difficulty=difficulty.value, window=seconds, fixed_names=fixed_names, cluster_decoys=cluster_decoys
    )


def choose(
    sources: list[str] | None, seed: int | None, count: int | None, wanted: "Recipe", app: Path | None = None
) -> list["Draw"]:
    from kubedrill.formats import scenario
    from kubedrill.operator.planning.draws import draw
    from kubedrill.operator.planning.sets import balanced

    stored = [Path(source) for source in sources or [] if _is_incident(source)]
    if stored:
        if len(stored) < len(sources or []) or seed is not None or count or app:
            raise BadInput(
                "an incident is replayed as it was planned: leave out --seed, --count, --app and scenarios"
            )
        replays = list({replay.id: replay for path in stored for replay in _replays(path)}.values())
        _warn_of_unheeded(wanted, replays)
        return replays

    found = [scenario.find(source) for source in sources] if sources else scenario.catalogue()
    if not sources and not wanted.cluster_decoys:
        found = [entry for entry in found if not draw(entry, 0, wanted).plan.cluster_wide]
    chosen = [entry for index, entry in enumerate(found) if entry not in found[:index]]
    first = secrets.randbelow(10**9) if seed is None else seed
    if app:
        return _in_own(app, chosen, first, count, wanted)
    pairs = balanced(chosen, first, count) if count else [(entry, first) for entry in chosen]
    return [draw(entry, number, wanted) for entry, number in pairs]


def _in_own(
    folder: Path, scenarios: list["Scenario"], seed: int, count: int | None, wanted: "Recipe"
) -> list["Draw"]:
    """Says why each that does not fit is skipped."""
    from kubedrill.operator.planning.application import Unfit
    from kubedrill.operator.planning.draws import draw
    from kubedrill.operator.planning.own.folder import load_app
    from kubedrill.operator.planning.sets import balanced

    if wanted.difficulty == "hard":
        raise BadInput("hard takes the shop's noise and independent parts: with --app, choose easy or normal")
    app, skipped = load_app(folder, progress), defaultdict[str, list[str]](list)

    def fitting(pairs: list[tuple["Scenario", int]]) -> list[tuple["Scenario", "Draw"]]:
        drawn = []
        for entry, number in pairs:
            try:
                drawn.append((entry, draw(entry, number, wanted, app)))
            except Unfit as error:
                skipped[str(error)].append(entry.name)
        return drawn

    drawn = fitting([(entry, seed) for entry in scenarios])
    if drawn and count:
        drawn = fitting(balanced([entry for entry, _ in drawn], seed, count))
    reasons = [f"{', '.join(names)}: skipped, {reason}" for reason, names in skipped.items()]
    if not drawn:
        raise BadInput("\n  ".join([f"no scenario fits {app.name}:", *reasons]))
    for reason in reasons:
        progress(reason, "yellow")
    return [one for _, one in drawn]


def _warn_of_unheeded(wanted: "Recipe", replays: list["Draw"]) -> None:
    for field, default in (("difficulty", "normal"), ("window", 30), ("fixed_names", False)):
        asked = getattr(wanted, field)
        if asked != default and any(getattr(one.plan.recipe, field) != asked for one in replays):
            progress(f"warning: --{field.replace('_', '-')} has no effect on a replay", "yellow")


def _is_incident(source: str) -> bool:
    from kubedrill.formats.scenario import built_in

    return source not in built_in() and (Path(source).is_dir() or Path(source).name == "incident.json")


def _replays(path: Path) -> list["Draw"]:
    from kubedrill.formats.documents import load
    from kubedrill.formats.incident import Record
    from kubedrill.formats.saved import incident_folders
    from kubedrill.operator.planning.draws import Replay, replayed

    draws = []
    for file in [folder.record for folder in incident_folders(path)] if path.is_dir() else [path]:
        record = load(Record, file)
        try:
            draws.append(replayed(Replay(**{name: getattr(record, name) for name in Replay.model_fields})))
        except BadInput as error:
            raise BadInput(f"{file}: {error}") from error
    return draws
