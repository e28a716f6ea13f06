"""Keeps an object as it is declared: python -m shop.enforce deployments|configmaps NAME MERGE_PATCH."""

import os
import signal
import ssl
import sys
import time
import urllib.request
from pathlib import Path

_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_GROUPS = {"deployments": "apis/apps/v1", "configmaps": "api/v1"}


def enforce(resource: str, name: str, patch: str) -> None:
    api = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    url = f"{api}/{_GROUPS[resource]}/namespaces/{(_ACCOUNT / 'namespace').read_text()}/{resource}/{name}"
    tls = ssl.create_default_context(cafile=_ACCOUNT / "ca.crt")
    while True:
        headers = {
            "Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}",
            "Content-Type": "application/merge-patch+json",
        }
        request = urllib.request.Request(url, patch.encode(), headers, method="PATCH")
        with urllib.request.urlopen(request, context=tls, timeout=10):
            print(f"{resource}/{name} is as declared")
        time.sleep(1)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    enforce(*sys.argv[1:])
