"""kubedrill's Python API. Only the names here and in `plugins` are stable. See docs/python.md."""

from kubedrill.api.functions import capture, drill, evaluate, generate, make_agent
from kubedrill.api.saved import load_results, prompt, score
from kubedrill.cluster.options import ClusterOptions
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.formats.progress import ProgressEvent
from kubedrill.formats.saved import load_incidents
from kubedrill.workflows.outcomes import Completed, Outcome

__all__ = [
    "BadInput",
    "ClusterOptions",
    "Completed",
    "KubedrillError",
    "Outcome",
    "ProgressEvent",
    "capture",
    "drill",
    "evaluate",
    "generate",
    "load_incidents",
    "load_results",
    "make_agent",
    "prompt",
    "score",
]
