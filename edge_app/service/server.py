"""The API's web server, on a thread of its own."""

import socket
import threading
import time
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from edge_app.config import ServiceSettings
from edge_app.errors import UsageError

CONNECTIONS = 64
CLOSE_SECONDS = 10


class WebServer(uvicorn.Server):
    """A uvicorn server that listens from construction, so clients can connect once the service says it is ready."""

    def __init__(self, app: ASGIApp, settings: ServiceSettings) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                log_level="warning",
                lifespan="off",
                ws="none",
                server_header=False,
                limit_concurrency=CONNECTIONS,
                timeout_graceful_shutdown=CLOSE_SECONDS,
            )
        )
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        # asyncio turns Nagle's delay off only for a socket that names TCP as its protocol.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((settings.host, settings.port))
            listener.listen()
        except OSError as error:
            listener.close()
            raise UsageError(
                f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
                "Is the service already running? If not, change service.host or service.port"
            ) from error
        host, port = listener.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if family == socket.AF_INET6 else f"http://{host}:{port}"
        self._thread = threading.Thread(target=self.run, args=([listener],), name="http", daemon=True)
        self._ticked = time.monotonic()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Stop the server, after answering the requests under way."""
        self.should_exit = True
        self._thread.join(CLOSE_SECONDS + 1)

    @property
    def stalled_seconds(self) -> float:
        return time.monotonic() - self._ticked

    async def on_tick(self, counter: int) -> bool:
        self._ticked = time.monotonic()
        return await super().on_tick(counter)
