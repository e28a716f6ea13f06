"""Libraries that a plain install leaves out, since they are large and few users need them."""

from importlib.util import find_spec

from kubedrill.formats.errors import BadInput


def require_extra(extra: str, module: str, purpose: str) -> None:
    try:
        found = find_spec(module)
    except ModuleNotFoundError:  # The package around it is missing too.
        found = None
    if not found:
        raise BadInput(
            f"{purpose} needs the extra {extra}. Install it with: pip install 'kubedrill[{extra}]'"
        )
