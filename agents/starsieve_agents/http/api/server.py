"""Runs the API on its owner's event loop."""

import asyncio
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from threading import Event

import uvicorn

from starsieve.errors import StarsieveError
from starsieve_agents.http.api.app import build_app
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.backend import Backend

log = logging.getLogger(__name__)

GRACE_SECONDS = 2
THREADS = 128


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # they are the owner's


class HttpServer:
    """Binds its port when it is made, so that a port in use fails early."""

    def __init__(self, backend: Backend, settings: HttpSettings, metrics: Metrics) -> None:
        self._socket = _listen(settings.host, settings.port)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        self.url = f"http://{host}:{self._socket.getsockname()[1]}"
        self._stopping = Event()
        config = uvicorn.Config(
            build_app(backend, settings, metrics, self._stopping),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        self._server = _Uvicorn(config)

    async def run(self) -> None:
        """Returns after `stop`."""
        # Name look-ups wait in these threads too, and slow ones must leave some for requests.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
        log.info("Listening on %s", self.url)
        await self._server.serve([self._socket])

    def stop(self) -> None:
        """Safe from any thread."""
        self._stopping.set()
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise StarsieveError(f"cannot listen on {host}:{port}: {error.strerror}; see --host and --port") from None
    # Connections inherit it. Without it, an answer's body waits 40 ms for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
