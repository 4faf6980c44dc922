"""Work that runs for as long as the deployment does, in one process at a time: its leader."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from starsieve_agents.connections.retrying import retrying
from starsieve_agents.pipeline.backend import Backend

CHECK_SECONDS = 0.1

Service = Callable[[Backend], Awaitable[None]]
"""Runs until it is cancelled, as it is when the lead passes on. If it raises, it is started again after a pause.

A leader that was frozen may run on for a moment beside the next, so what a service does must be safe to repeat.
"""


async def run_on_leader(backend: Backend, services: Mapping[str, Service]) -> None:
    """For ever. The names are for the log."""
    while True:
        while not backend.leads():
            await asyncio.sleep(CHECK_SECONDS)
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(_keep_running(name, service, backend)) for name, service in services.items()]
            try:
                while backend.leads():
                    await asyncio.sleep(CHECK_SECONDS)
            finally:
                while running := [task for task in tasks if task.cancel()]:  # a library may swallow a cancellation
                    await asyncio.wait(running, timeout=CHECK_SECONDS)


async def _keep_running(name: str, service: Service, backend: Backend) -> None:
    async for attempt in retrying(name, Exception, first=1, longest=60):
        with attempt:
            await service(backend)
