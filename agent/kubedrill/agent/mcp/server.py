"""The tools, and the two transports. What a client is told names neither kubedrill nor a score."""

import shlex
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from kubedrill.agent import shell
from kubedrill.agent.mcp import traces as spans
from kubedrill.agent.mcp.agent import PATIENCE_SECONDS, McpAgent, OpenTrial
from kubedrill.formats import limits
from kubedrill.formats.errors import BadInput

_INSTRUCTIONS = (
    "You are on call. Call `page` for the incident and your task, investigate, and then call `submit`."
)
_Name = Annotated[str, Field(pattern=r"^[^/\s]+/[^/\s]+/[^/\s]+$", description="namespace/Kind/name")]


def server_for(agent: McpAgent) -> MCPServer:
    server = MCPServer("on-call", instructions=_INSTRUCTIONS, log_level=None)
    tool = server.tool(structured_output=False)

    def use(name: str, asked: str, work: Callable[[OpenTrial], str]) -> str:
        with _as_tool_error():
            return agent.use(name, asked, work)

    def run(name: str, command: str) -> str:
        return use(name, command, lambda trial: trial.run(command))

    @tool
    def page() -> str:
        """Gives the alerts that paged you, and your task. Call it first, and again if it says so."""
        return agent.page()

    @server.tool("shell", description=shell.description(PATIENCE_SECONDS), structured_output=False)
    def run_shell(command: str) -> str:
        return run("shell", command)

    @tool
    def kubectl(arguments: str) -> str:
        """Runs kubectl in the incident's namespace, as in `get pods -o wide`. For pipes, use `shell`."""
        with _as_tool_error():
            words = shlex.split(arguments)
        return run("kubectl", shlex.join(words if words[:1] == ["kubectl"] else ["kubectl", *words]))

    @tool
    def promql(query: str, range: str | None = None) -> str:
        """Asks Prometheus for the value now, or over a range such as 90s or 5m."""
        return run("promql", shlex.join(["promql", *([f"--range={range}"] if range else []), "--", query]))

    @tool
    def logs(
        name: str,
        container: str | None = None,
        since: str | None = None,
        previous: bool = False,
        tail: int = 200,
    ) -> str:
        """The log of a pod, or of a workload such as deployment/cart. `previous`: before its restart."""
        options = {"container": container, "since": since, "previous": previous and "true", "tail": str(tail)}
        flags = [f"--{option}={value}" for option, value in options.items() if value]
        return run("logs", shlex.join(["kubectl", "logs", "--timestamps", *flags, "--", name]))

    @tool
    def traces(
        service: str | None = None,
        errors_only: bool = False,
        limit: Annotated[int, Field(ge=1, le=100)] = 20,
        trace_id: str | None = None,
    ) -> str:
        """Lists the newest traces that pass through a service. With `trace_id`, shows that one's spans."""
        if trace_id:
            return use("traces", trace_id, lambda trial: spans.tree(trial.assignment.spans(), trace_id))
        return use(
            "traces",
            f"{service=} {errors_only=} {limit=}",
            lambda trial: spans.listing(
                trial.assignment.spans(), service=service, errors_only=errors_only, limit=limit
            ),
        )

    @tool
    def submit(
        causes: Annotated[list[_Name], Field(max_length=limits.ANSWER_NAMES)], reasoning: str = ""
    ) -> str:
        """Names the objects that caused the incident, and ends your access to it. Make any repair first."""
        with _as_tool_error():
            return agent.submit(causes, reasoning)

    return server


def serve_stdio(agent: McpAgent) -> None:
    """In a thread, until the client closes standard input."""

    def serve() -> None:
        try:
            server_for(agent).run("stdio")
        finally:
            agent.leave()

    threading.Thread(target=serve, daemon=True).start()


def serve_http(agent: McpAgent, port: int) -> str:
    """In a thread, until this process ends. Returns the URL. The SDK refuses any Host but the loopback's."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(f"cannot listen on port {port}: {error.strerror}") from error
    server = uvicorn.Server(uvicorn.Config(server_for(agent).streamable_http_app(), log_config=None))
    threading.Thread(target=server.run, args=[[listener]], daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


@contextmanager
def _as_tool_error() -> Iterator[None]:
    """The SDK hides the message of any other exception from the client."""
    try:
        yield
    except (BadInput, ValueError) as error:
        raise ToolError(str(error)) from error
