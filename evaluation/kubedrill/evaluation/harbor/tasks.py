"""Writes one task for each incident."""

import json
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2
import yaml

from kubedrill import formats, scoring
from kubedrill.agent.prompting import prompt_text, snapshot_briefing
from kubedrill.agent.sandbox import HOME, MIB, Limits
from kubedrill.evaluation.harbor import images
from kubedrill.evaluation.harbor.oracle import right_names
from kubedrill.formats import paths
from kubedrill.formats.answer import ANSWER_FILE
from kubedrill.formats.errors import BadInput
from kubedrill.formats.progress import Reporter
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.truth import TRUTH_FILE

_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_HERE / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
# JSON's strings are TOML's, but for this one character.
_TEMPLATES.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def write_tasks(incidents: Sequence[SavedIncident], out: Path, offline: bool, report: Reporter) -> list[Path]:
    named: dict[str, SavedIncident] = {}
    for incident in incidents:
        if (other := named.setdefault(_task_name(incident), incident)) is not incident:
            raise BadInput(f"{other.evidence} and {incident.evidence} are the same. Move one of them away.")
    with paths.new_folder(out) as staged:
        saved = images.save_images(staged, report) if offline else None
        for name, incident in named.items():
            task = staged / name
            _write_templates(task, incident, saved)
            _write_for_agent(task, incident)
            _write_verifier(task / "tests", incident)
            answer = {"contributing_factors": [{"name": one} for one in right_names(incident)]}
            (task / "solution" / ANSWER_FILE).write_text(json.dumps(answer) + "\n")
    return [out / name for name in named]


def _task_name(incident: SavedIncident) -> str:
    """The agent can read it in /proc, in its logs' path. A folder of ITBench's may be called anything."""
    return incident.id if incident.record_file or incident.label else incident.sha256[:12]


def _write_templates(task: Path, incident: SavedIncident, offline: images.OfflineImages | None) -> None:
    about = {name: getattr(incident, name) for name in ("scenario", "seed", "family", "difficulty")}
    values = {
        "metadata": {name: value for name, value in about.items() if value is not None}
        | {"incident": incident.id, "kubedrill": version("kubedrill")},
        "canary": incident.packed_set and incident.packed_set.canary,
        "home": HOME,
        "answer_file": ANSWER_FILE,
        "answer_path": f"{HOME}/{ANSWER_FILE}",
        "memory_mb": Limits.memory_bytes // MIB,
        "python_image": images.python_image(),
        "offline": offline,
    }
    for name in _TEMPLATES.list_templates(["j2"]):
        file = task / name.removesuffix(".j2")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_TEMPLATES.get_template(name).render(values), encoding="utf-8")
        if file.suffix == ".sh":
            file.chmod(0o755)
    for folder, lock in images.REQUIREMENTS.items():
        if offline:
            shutil.copyfile(_HERE / "templates/docker-compose.yaml", task / folder / "docker-compose.yaml")
        else:
            shutil.copyfile(lock, task / folder / "requirements.txt")


def _write_for_agent(task: Path, incident: SavedIncident) -> None:
    with incident.snapshot() as snapshot:
        (task / "instruction.md").write_text(
            prompt_text("plain") + snapshot_briefing(snapshot), encoding="utf-8"
        )
        _copy(snapshot, "**/*", task / "environment/snapshot")


def _write_verifier(tests: Path, incident: SavedIncident) -> None:
    """It scores with our own code, so that the two cannot differ."""
    shutil.copyfile(_HERE / "verify.py", tests / "verify.py")
    for package in (formats, scoring):
        _copy(Path(package.__path__[0]), "**/*.py", tests.joinpath(*package.__name__.split(".")))
    truth = incident.truth.model_dump(exclude_defaults=True)
    (tests / TRUTH_FILE).write_text(yaml.safe_dump(truth, sort_keys=False))


def _copy(source: Path, pattern: str, target: Path) -> None:
    """Leaves links out, since one could lead to any file."""
    target.mkdir(parents=True)
    for path in source.glob(pattern):
        if path.is_file() and not path.is_symlink():
            (copy := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
