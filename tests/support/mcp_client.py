"""The official MCP client, with calls that block."""

import os
import subprocess
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support import KUBEDRILL


class Tools:
    def __init__(self, portal, client):
        self._portal, self._client, self.heard = portal, client, []

    def listed(self):
        return self._portal.call(self._client.list_tools).tools

    def __call__(self, tool, fails=False, **arguments):
        """It calls again for as long as it is told to."""
        while True:
            result = self._portal.call(self._client.call_tool, tool, arguments)
            self.heard.append(text := result.content[0].text)
            assert result.is_error == fails, text
            if f"`{tool}` again" not in text:
                return text


@contextmanager
def connected(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Tools(portal, client)


def over_stdio(*arguments, **options):
    command = StdioServerParameters(
        command=str(KUBEDRILL), args=["mcp", *map(str, arguments)], env=dict(os.environ)
    )
    return connected(command, **options)


@contextmanager
def listening(*arguments):
    """Yields the URL."""
    command = [KUBEDRILL, "mcp", *map(str, arguments), "--http", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
