"""kubectl, helm and promql for a responder that works in a shell of this machine, outside any sandbox."""

import shlex
import shutil
from pathlib import Path

from kubedrill.agent.live import KUBECONFIG_FILE, OWN_PROGRAMS
from kubedrill.cluster import clients
from kubedrill.drills.session import Session
from kubedrill.formats import paths


def write_profile(session: Session, file: Path | None = None) -> Path:
    """A file for the shell's `.` command. By default it is in the session's home, and goes with that."""
    (tools := session.home / "bin").mkdir(exist_ok=True)
    shutil.copyfile(OWN_PROGRAMS / "promql.py", tools / "promql").chmod(0o755)
    for name, find in (("kubectl", clients.kubectl), ("helm", clients.helm)):
        if not shutil.which(name) and not (tools / name).exists() and (program := find()):
            (tools / name).symlink_to(program)
    variables = session.variables | {"KUBECONFIG": str(session.home / KUBECONFIG_FILE)}
    lines = [f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()]
    lines.append(f'export PATH={shlex.quote(str(tools))}:"$PATH"\n')
    lines.append('[ -e "$KUBECONFIG" ] || { echo "The call-out is over: run on-call finish." >&2; false; }\n')
    paths.replace_file(profile := file or session.home / "env", "".join(lines))
    return profile
