"""Libraries that a plain install leaves out, since they are large and few users need them."""

import json
import shlex
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from urllib.parse import urlsplit
from urllib.request import url2pathname

from kubedrill.formats.errors import BadInput


def require_extra(extra: str, module: str, purpose: str) -> None:
    try:
        found = find_spec(module)
    except ModuleNotFoundError:  # The package around it is missing too.
        found = None
    if not found:
        raise BadInput(f"{purpose} needs the extra {extra}. Install it with: {install_command(extra)}")


def install_command(extra: str) -> str:
    """It names the checkout, wheel or repository that this kubedrill came from, as its installer noted it.

    It uses the uv that kubedrill brings, since an environment that uv or pipx made has no pip.
    """
    origin = json.loads(distribution("kubedrill").read_text("direct_url.json") or "{}")
    url, vcs = origin.get("url"), origin.get("vcs_info")
    if not url:
        source = [f"kubedrill[{extra}]"]
    elif vcs:
        source = [f"kubedrill[{extra}] @ {vcs['vcs']}+{url}@{vcs['commit_id']}"]
    elif url.startswith("file:"):
        editable = ["-e"] if origin.get("dir_info", {}).get("editable") else []
        source = [*editable, f"{url2pathname(urlsplit(url).path)}[{extra}]"]
    else:
        source = [f"kubedrill[{extra}] @ {url}"]
    return shlex.join([sys.executable, "-m", "uv", "pip", "install", *source])
