"""Keeps objects as a ConfigMap declares them. Each key is RESOURCE.NAME, and its value a merge patch."""

import json
import os
import signal
import ssl
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
RESYNC_SECONDS = 20


def _call(tls: ssl.SSLContext, path: str, patch: str | None = None) -> Any:
    api = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    url = f"{api}/api/v1/namespaces/{(_ACCOUNT / 'namespace').read_text()}/{path}?fieldManager=config-sync"
    headers = {
        "Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}",
        "Content-Type": "application/merge-patch+json",
    }
    body, method = (patch.encode(), "PATCH") if patch else (None, "GET")
    with urllib.request.urlopen(
        urllib.request.Request(url, body, headers, method=method), None, 5, context=tls
    ) as reply:
        return json.load(reply)


def sync(source: str) -> None:
    tls, applied, due = ssl.create_default_context(cafile=_ACCOUNT / "ca.crt"), None, 0.0
    while True:
        try:
            declared = _call(tls, f"configmaps/{source}").get("data", {})
            if declared != applied or time.monotonic() > due:
                for key, patch in declared.items():
                    _call(tls, key.replace(".", "/", 1), patch)
                print(f"applied {len(declared)} objects from {source}", flush=True)
                applied, due = declared, time.monotonic() + RESYNC_SECONDS
        except OSError as error:
            print(f"ERROR cannot sync from {source}: {error}", flush=True)
        time.sleep(2)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    sync(os.environ["SOURCE_CONFIGMAP"])
