"""The only way into the cluster: connections to a socket on the host's loopback go on to the API server.

The socket was opened on the host and keeps that network, wherever its holder runs. TLS passes through.
"""

import asyncio
import socket
from contextlib import closing, suppress


def serve(listener: socket.socket, host: str, port: int) -> None:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            api_reader, api_writer = await asyncio.open_connection(host, port)
            await asyncio.gather(_copy(reader, api_writer), _copy(api_reader, writer))

    async def run() -> None:
        await (await asyncio.start_server(connect, sock=listener, backlog=512)).serve_forever()

    asyncio.run(run())


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()
