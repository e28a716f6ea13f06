"""The state of Deployments as metrics, under the names that kube-state-metrics gives them."""

import asyncio
import json
import os
import ssl
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
FIELDS = {
    "kube_deployment_spec_replicas": ("spec", "replicas"),
    "kube_deployment_status_replicas": ("status", "replicas"),
    "kube_deployment_status_replicas_updated": ("status", "updatedReplicas"),
    "kube_deployment_status_replicas_available": ("status", "availableReplicas"),
}

deployments: dict[tuple[str, str], Any] = {}


async def metrics(_: web.Request) -> web.Response:
    lines = []
    for metric, (part, field) in FIELDS.items():
        lines.append(f"# TYPE {metric} gauge\n")
        for (namespace, name), deployment in deployments.items():
            lines.append(
                f'{metric}{{namespace="{namespace}",deployment="{name}"}} {deployment[part].get(field, 0)}\n'
            )
    return web.Response(text="".join(lines))


async def watch() -> None:
    """A watch that breaks ends the program, so that stale numbers are never served."""
    api = f"https://{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    tls = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
    query = {"watch": "true", "allowWatchBookmarks": "true", "resourceVersion": "0"}
    async with aiohttp.ClientSession(
        api, timeout=aiohttp.ClientTimeout(sock_connect=10), read_bufsize=4 << 20
    ) as session:
        while True:
            headers = {"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}"}
            async with session.get(
                "/apis/apps/v1/deployments", params=query, headers=headers, ssl=tls
            ) as response:
                response.raise_for_status()
                async for line in response.content:
                    event = json.loads(line)
                    metadata = event["object"]["metadata"]
                    if event["type"] == "ERROR":
                        raise RuntimeError(event["object"]["message"])
                    if event["type"] == "BOOKMARK":
                        query["resourceVersion"] = metadata["resourceVersion"]
                    elif event["type"] == "DELETED":
                        deployments.pop((metadata["namespace"], metadata["name"]), None)
                    else:
                        deployments[metadata["namespace"], metadata["name"]] = event["object"]


async def main() -> None:
    app = web.Application()
    app.add_routes([web.get("/metrics", metrics)])
    runner = web.AppRunner(app, access_log=None, handle_signals=True)
    await runner.setup()
    await web.TCPSite(runner, "0.0.0.0", 8080).start()
    await watch()


if __name__ == "__main__":
    asyncio.run(main())
