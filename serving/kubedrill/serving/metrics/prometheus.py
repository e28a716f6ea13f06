"""The Prometheus process. It scrapes nothing, and holds what it is sent."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil
import urllib3

from kubedrill.cluster import tools
from kubedrill.cluster.waiting import ticks
from kubedrill.formats.errors import BadInput, KubedrillError
from kubedrill.serving.metrics import remote_write
from kubedrill.serving.metrics.series import SampledSeries

_START_SECONDS = 60
# The pipe closes when we do, even if we are killed, and that ends the process group.
_TIED_TO_INPUT = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"'
_FLAGS = (
    f"--config.file={os.devnull}",
    "--web.listen-address=127.0.0.1:0",
    "--web.enable-remote-write-receiver",
    # Prometheus takes no sample that is older than its newest by half of a block.
    "--storage.tsdb.min-block-duration=10y",
    "--storage.tsdb.max-block-duration=10y",
    "--storage.tsdb.retention.time=20y",
    # An agent's query runs outside of its sandbox, and so beyond that one's limits.
    "--query.max-samples=5000000",
    "--query.max-concurrency=4",
    "--query.timeout=30s",
    "--log.level=warn",
)


def program(progress: tools.Progress) -> Path:
    if not tools.lock_file("prometheus", tools.host_subdir()).exists():
        raise BadInput(
            f"serving a snapshot needs Linux x86_64 for its Prometheus, and this is {tools.system()}"
        )
    return tools.host_tools("prometheus", progress) / "bin/prometheus"


@contextmanager
def running(path: Path, folder: Path) -> Iterator["PrometheusProcess"]:
    command = ["/bin/sh", "-c", _TIED_TO_INPUT, "sh", str(path), *_FLAGS]
    with (
        (log := folder / "prometheus.log").open("wb") as output,
        subprocess.Popen(
            command,
            cwd=folder,
            env={"GOGC": "50"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
        urllib3.PoolManager(retries=False, timeout=120) as pool,
    ):
        yield PrometheusProcess(process, log, pool)


class PrometheusProcess:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path, pool: urllib3.PoolManager) -> None:
        self._process, self._log, self._pool = process, log, pool
        self._url = ""

    def load(self, series: Iterable[SampledSeries]) -> None:
        self._await_ready()
        for body in remote_write.requests(series):
            reply = self._request("POST", "/api/v1/write", body, remote_write.HEADERS)
            if reply.status >= 300:
                raise KubedrillError(f"Prometheus refused the snapshot's samples: {reply.data!r}")

    def ask(self, path: str, fields: list[tuple[str, str]]) -> urllib3.BaseHTTPResponse:
        return self._request("GET", f"{path}?{urlencode(fields)}")

    def _request(
        self, method: str, target: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> urllib3.BaseHTTPResponse:
        try:
            return self._pool.request(method, self._url + target, body=body, headers=headers)
        except urllib3.exceptions.HTTPError as error:
            raise KubedrillError("Prometheus does not answer") from error

    def _await_ready(self) -> None:
        for _ in ticks(_START_SECONDS, 0.02, None):
            if self._process.poll() is not None:
                break
            with suppress(psutil.Error, KubedrillError):
                for connection in psutil.Process(self._process.pid).net_connections("tcp"):
                    if connection.status == psutil.CONN_LISTEN:
                        self._url = f"http://127.0.0.1:{connection.laddr[1]}"
                        if self._request("GET", "/-/ready").status == 200:
                            return
        raise KubedrillError(f"Prometheus did not start: {self._log.read_text(errors='replace')[-500:]}")
