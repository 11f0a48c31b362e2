"""An MCP server made with the official SDK, to serve over HTTP. Run as a script, it speaks on standard input."""

import os
import socket
import threading
from contextlib import contextmanager

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError


def notes_server(calls):
    server = MCPServer("notes", log_level="CRITICAL")

    @server.tool()
    def search(query: str) -> str:
        """Search the web."""
        calls.append(("search", query))
        return f"Results for {query}: https://example.test/1"

    @server.tool()
    def delete_note(title: str) -> str:
        """Delete a note."""
        calls.append(("delete_note", title))
        return f"Deleted {title}."

    @server.tool()
    async def misbehave(how: str, context: Context) -> str:
        """Fail in the way that is named."""
        if how == "hang":
            await anyio.sleep(60)
        if how == "die":
            os.write(2, b"out of luck\n")
            os._exit(3)
        if how == "refuse":
            raise ToolError("no such note")
        if how == "echo":
            request = context.request_context.request
            return f"{request.url} {dict(request.headers)}" if request else os.environ["NOTES_TOKEN"]
        return "x" * 10_000_000

    return server


class HttpServer:
    """With `legacy` it refuses the 2026 revision as older servers do, so that a client must use the handshake."""

    def __init__(self, *, legacy=False, **options):
        self.calls, self.requests = [], []
        self._legacy = legacy
        self._app = notes_server(self.calls).streamable_http_app(**options)

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            headers = {name.decode(): value.decode() for name, value in scope["headers"]}
            self.requests.append(headers)
            if self._legacy and headers.get("mcp-protocol-version", "") >= "2026":
                await send({"type": "http.response.start", "status": 400, "headers": []})
                return await send({"type": "http.response.body", "body": b"Unsupported protocol version"})
        return await self._app(scope, receive, send)

    @contextmanager
    def running(self):
        import uvicorn

        config = uvicorn.Config(self, log_config=None, access_log=False, timeout_graceful_shutdown=0, interface="asgi3")
        server = uvicorn.Server(config)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                yield self
            finally:
                server.should_exit = True
                thread.join()


if __name__ == "__main__":
    notes_server([]).run()
