"""Runs the backend, the clusterer and the HTTP server until a signal comes."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from dataclasses import replace

from starsieve.filtering.engine import warm_up

from starsieve.windows.rules import WindowRules
from starsieve_agents.api.server import HttpServer
from starsieve_agents.api.settings import HttpSettings
from starsieve_agents.backend import Unavailable
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.embedded.clustering import Clustering
from starsieve_agents.journal import Tick

log = logging.getLogger(__name__)

TICK_SECONDS = 1


async def serve(
    backend: EmbeddedBackend,
    http: HttpSettings,
    windows: WindowRules | None,
    companion: Callable[[str], Awaitable[None]] | None = None,
) -> None:
    """Closes the backend at the end. The companion is started with the server's URL once state is loaded."""
    dashboard = replace(http.dashboard, libraries=http.dashboard.libraries or backend.folder / "libraries")
    server = HttpServer(backend, replace(http, dashboard=dashboard), backend.metrics)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop())
    clustering = Clustering(backend, windows)

    async def work() -> None:
        await asyncio.to_thread(warm_up, lambda: log.info("Compiling, which happens once and takes up to a minute"))
        log.info("Ready, with %d profiles", await backend.inspect(None, len))
        await asyncio.gather(_tick(backend), *([companion(server.url)] if companion else []))

    working = asyncio.create_task(work())
    working.add_done_callback(lambda _: server.stop())
    try:
        await server.run()
        if working.done():
            working.result()
    finally:
        working.cancel()
        clustering.stop()
        await backend.close()


async def _tick(backend: EmbeddedBackend) -> None:
    while True:
        try:
            await backend.submit([Tick()])
        except Unavailable as error:  # a full disk: reading goes on, and writing once there is room
            log.error("%s", error)
        await asyncio.sleep(TICK_SECONDS)
