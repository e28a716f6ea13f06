"""Watches the cluster's objects, and serves their state as kube-state-metrics would.

`/metrics` has the four series that pages need, and is scraped each second. `/state` has the rest.
"""

import asyncio
import json
import os
import re
import ssl
from collections import defaultdict
from pathlib import Path

import aiohttp
from aiohttp import web

from monitoring.checks import Json
from monitoring.state_series import RESOURCES, series_of

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
OURS = re.compile(r"(shop|store|retail|market|commerce|outlet|.+-env)-[bcdfghjklmnpqrstvwxz2456789]{6}")
FOR_PAGES = {
    "kube_deployment_spec_replicas",
    "kube_deployment_status_replicas",
    "kube_deployment_status_replicas_updated",
    "kube_deployment_status_replicas_available",
}

# By metric, and then by the uid of an object. Lines are made when it changes, and not at each scrape.
lines: dict[str, dict[str, str]] = defaultdict(dict)


def note(resource: str, item: Json, *, is_deleted: bool) -> None:
    uid, namespace = item["metadata"]["uid"], item["metadata"].get("namespace")
    if namespace and not OURS.fullmatch(namespace):
        return
    for of_objects in lines.values():
        of_objects.pop(uid, None)
    for metric, labels, value in () if is_deleted else series_of(resource, item):
        pairs = ",".join(f"{name}={json.dumps(text, ensure_ascii=False)}" for name, text in labels.items())
        lines[metric][uid] = f"{lines[metric].get(uid, '')}{metric}{{{pairs}}} {value:.15g}\n"


def exposition(*, for_pages: bool) -> str:
    return "".join(
        f"# TYPE {metric} {'counter' if metric.endswith('_total') else 'gauge'}\n{''.join(found.values())}"
        for metric, found in lines.items()
        if (metric in FOR_PAGES) == for_pages
    )


async def metrics(request: web.Request) -> web.Response:
    return web.Response(text=exposition(for_pages=request.path == "/metrics"))


async def watch(session: aiohttp.ClientSession, resource: str) -> None:
    """A watch that breaks ends the program, so that stale numbers are never served."""
    tls = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
    query = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": "0"}
    while True:
        headers = {"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}"}
        async with session.get(resource, params=query, headers=headers, ssl=tls) as response:
            response.raise_for_status()
            async for line in response.content:
                event = json.loads(line)
                if event["type"] == "ERROR":
                    raise RuntimeError(event["object"]["message"])
                if event["type"] == "BOOKMARK":
                    query["resourceVersion"] = event["object"]["metadata"]["resourceVersion"]
                else:
                    note(resource, event["object"], is_deleted=event["type"] == "DELETED")


async def main() -> None:
    app = web.Application()
    app.add_routes([web.get("/metrics", metrics), web.get("/state", metrics)])
    runner = web.AppRunner(app, access_log=None, handle_signals=True)
    await runner.setup()
    await web.TCPSite(runner, "0.0.0.0", 8080).start()
    api = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    timeout = aiohttp.ClientTimeout(sock_connect=10)
    async with aiohttp.ClientSession(api, timeout=timeout, read_bufsize=4 << 20) as session:
        await asyncio.gather(*(watch(session, resource) for resource in RESOURCES))


if __name__ == "__main__":
    asyncio.run(main())
