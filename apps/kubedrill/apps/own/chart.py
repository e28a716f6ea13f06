"""What a team's Helm chart makes with its values."""

import re
from pathlib import Path

from kubedrill.cluster import helm
from kubedrill.formats.application import Chart
from kubedrill.formats.documents import parse_yaml, validate
from kubedrill.formats.errors import BadInput
from kubedrill.formats.plan import HelmRelease

_SOURCE = re.compile(rb"^---\n# Source: (.+)\n", re.MULTILINE)
_KUBERNETES = "1.34.3"


def rendered(chart: Chart, folder: Path, namespace: str) -> tuple[HelmRelease, list[tuple[str, bytes]]]:
    """Its release, and each document with the template that it came from."""
    where = _where(chart, folder)
    about = parse_yaml(helm.read("show", "chart", *where), chart.source)
    fields = {"chart": about["name"], "version": about["version"], "app_version": about.get("appVersion")}
    release = validate(HelmRelease, fields | {"name": chart.release or about["name"]}, chart.source)
    options = [f"--namespace={namespace}", f"--kube-version={_KUBERNETES}", "--skip-tests"]
    options += [word for name in chart.values for word in ("--values", _quoted(_existing(folder / name)))]
    _, *parts = _SOURCE.split(helm.read("template", *options, release.name, *where))
    return release, [(name.decode(), text) for name, text in zip(parts[::2], parts[1::2], strict=True)]


def is_chart(path: Path) -> bool:
    return (path / "Chart.yaml").is_file() or path.name.lower().endswith((".tgz", ".tar.gz"))


def _where(chart: Chart, folder: Path) -> list[str]:
    if not chart.repository and "://" not in chart.source:
        return [str(_existing(folder / chart.source))]
    options = {"repo": chart.repository, "version": chart.version}
    return [*(f"--{name}={value}" for name, value in options.items() if value), "--", chart.source]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise BadInput(f"{path} does not exist")
    return path.absolute()


def _quoted(path: Path) -> str:
    """Helm reads `--values` as a line of CSV."""
    return '"' + str(path).replace('"', '""') + '"'
