"""`doctor` and `build`: what this machine lacks, and what it keeps in its cache."""

from pathlib import Path

from kubedrill.agent.live_sandbox import tools_folder
from kubedrill.agent.sandboxes import open_sandbox, sandbox_name
from kubedrill.cluster import clients, providers, tools
from kubedrill.cluster.images.build import image_store, sandbox_root
from kubedrill.cluster.options import ClusterOptions
from kubedrill.cluster.provider import Prerequisite
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.progress import Reporter
from kubedrill.serving.metrics import prometheus


def doctor(cluster: ClusterOptions, sandbox: str, report: Reporter) -> list[Prerequisite]:
    provider = providers.choose(cluster)
    choice = sandbox_name(sandbox, provider.name)
    checks = [Prerequisite("cluster", True, provider.name), *provider.checks()]
    try:
        with open_sandbox(report, choice) as opened:
            return [*checks, Prerequisite("sandbox", True, opened.name)]
    except KubedrillError as error:
        return [*checks, Prerequisite.failed("sandbox", error)]


def build(architecture: str | None, report: Reporter) -> Path:
    """Fetches the tools, builds the images, and returns the folder of those."""
    clients.kind(report)
    clients.helm(report)
    if tools.host_subdir() == "linux-64":
        tools.host_tools("cluster", report)
        sandbox_root(report)
        prometheus.program(report)
    architecture = architecture or ("amd64" if tools.host_subdir().endswith("-64") else "arm64")
    tools_folder(architecture, report)
    return image_store(architecture, report).path
