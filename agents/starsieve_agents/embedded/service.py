"""Runs the backend, the clusterer and the HTTP server until a signal comes."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from dataclasses import replace

from starsieve.filtering.engine import warm_up
from starsieve.windows.rules import WindowRules
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.embedded.clustering import ClusteringThread
from starsieve_agents.http.api.server import HttpServer
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.services import services
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.journal import Tick
from starsieve_agents.pipeline.services import run_on_leader

log = logging.getLogger(__name__)

TICK_SECONDS = 1


async def serve(
    backend: EmbeddedBackend,
    http: HttpSettings,
    windows: WindowRules | None,
    companion: Callable[[str], Awaitable[None]] | None = None,
) -> None:
    """Closes the backend. A companion gets the URL once state is loaded, and its end ends the service."""
    backend.libraries = http.dashboard.libraries or backend.libraries
    dashboard = replace(http.dashboard, libraries=backend.libraries)
    server = HttpServer(backend, replace(http, dashboard=dashboard), backend.metrics)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # compiling cannot be interrupted, and an abrupt end loses nothing
    clustering = ClusteringThread(backend, windows)

    tasks: list[asyncio.Future[None]] = [asyncio.create_task(server.run())]
    try:
        await asyncio.to_thread(warm_up, lambda: log.info("Compiling, which happens once and takes up to a minute"))
        profiles = len(await backend.summaries())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: server.stop())
        log.info("Ready, with %d profiles", profiles)
        tasks += [asyncio.shield(backend.start()), asyncio.create_task(_tick(backend))]
        tasks.append(asyncio.create_task(run_on_leader(backend, services(http))))
        if companion:
            tasks.append(asyncio.ensure_future(companion(server.url)))
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    finally:
        server.stop()
        for task in tasks[1:]:
            task.cancel()
        await asyncio.wait(tasks)
        clustering.stop()
        await backend.close()


async def _tick(backend: EmbeddedBackend) -> None:
    while True:
        try:
            await backend.submit([Tick()])
        except Unavailable as error:  # a full disk: reading goes on, and writing once there is room
            log.error("%s", error)
        await asyncio.sleep(TICK_SECONDS)
