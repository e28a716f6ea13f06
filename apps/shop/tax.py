"""Tax rates, read from a ConfigMap through the Kubernetes API so that an edit takes effect at once."""

import os
import ssl
import time
from pathlib import Path

from shop.dependency import CONNECTION_SECONDS, calling
from shop.upstream import FAILURES, session

_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


class TaxRates:
    def __init__(self) -> None:
        namespace = (_ACCOUNT / "namespace").read_text()
        api = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
        self._url = f"{api}/api/v1/namespaces/{namespace}/configmaps/{os.environ['TAX_RATES_CONFIGMAP']}"
        self._tls = ssl.create_default_context(cafile=_ACCOUNT / "ca.crt")
        self._rates: dict[str, str] = {}
        self._expires = 0.0

    async def rate(self, country: str) -> float:
        if time.monotonic() > self._expires:
            with calling("kubernetes", "GET", FAILURES) as span:
                span.set_attribute("url.full", self._url)
                headers = {"Authorization": f"Bearer {(_ACCOUNT / 'token').read_text()}"}
                async with session().get(
                    self._url, headers=headers, ssl=self._tls, raise_for_status=True
                ) as reply:
                    self._rates = (await reply.json())["data"]
            self._expires = time.monotonic() + CONNECTION_SECONDS
        return float(self._rates[country])
