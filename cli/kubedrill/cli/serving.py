"""`kubedrill serve`."""

import shlex
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from kubedrill.cli.terminal import progress, reporter


def serve(
    incident: Annotated[
        Path, typer.Argument(metavar="INCIDENT", help="A played or a captured incident's folder.")
    ],
    file: Annotated[
        Path | None,
        typer.Option(
            "--write-kubeconfig",
            metavar="FILE",
            help="A new file, which appears once all is ready. Default: a temporary one.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Serve a saved incident to kubectl, k9s and PromQL, with no cluster, until Ctrl-C."""
    from kubedrill.workflows.serving import serve_incident

    with serve_incident(incident, file, reporter()) as (served, kubeconfig), suppress(KeyboardInterrupt):
        for alert in served.page:
            progress(
                f"Firing: {alert['labels'].get('alertname', '')} {alert['annotations'].get('summary', '')}"
            )
        progress("Serving, read-only, until Ctrl-C. Paste these lines into another terminal:")
        variables = {"KUBECONFIG": str(kubeconfig), **served.variables}
        print(
            "\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables.items()), flush=True
        )
        while True:
            signal.pause()
