"""Keeps one courier running for each destination. It runs on the leader."""

import asyncio
import math
import time
from contextlib import aclosing, suppress

from starsieve_agents.connections.private import Guard
from starsieve_agents.delivery.channels import Channels
from starsieve_agents.delivery.courier import Courier, Narrow, OutboxEnd
from starsieve_agents.delivery.stored import DESTINATIONS, STANDINGS, Destination, standing_of
from starsieve_agents.pipeline.backend import Backend, Unavailable
from starsieve_agents.pipeline.history.decisions import EVERY_PROFILE

CHECK_SECONDS = 0.2
REVIEW_SECONDS = 2


async def deliver(backend: Backend, guard: Guard | None, narrow: Narrow) -> None:
    end, revision, reviewed = OutboxEnd(), None, -math.inf
    couriers: dict[str, tuple[Destination, asyncio.Task[None]]] = {}
    try:
        async with aclosing(Channels(guard)) as channels, asyncio.TaskGroup() as group:
            while True:
                with suppress(Unavailable):
                    if (latest := await backend.registry.revision(DESTINATIONS)) != revision:
                        destinations = await backend.registry.items(DESTINATIONS)
                        for name in [name for name, (old, _) in couriers.items() if old != destinations.get(name)]:
                            couriers.pop(name)[1].cancel()
                        for name in destinations.keys() - couriers.keys():
                            courier = Courier(name, destinations[name], backend, channels, end, narrow)
                            couriers[name] = destinations[name], group.create_task(courier.run())
                        revision, reviewed = latest, -math.inf
                    if time.monotonic() > reviewed + REVIEW_SECONDS:
                        reviewed = time.monotonic()
                        await _review(backend)
                    if couriers:
                        end.move_to(await backend.history.outbox.end())
                await asyncio.sleep(CHECK_SECONDS)
    finally:
        backend.metrics.destinations_failing.set(0)
        backend.metrics.destination_delay.set(0)


async def hold_what_is_owed(backend: Backend) -> None:
    """Tell the outbox which decisions the destinations have yet to get."""
    stored, holds = await backend.registry.items(STANDINGS), dict[str, int]()
    for name, destination in (await backend.registry.items(DESTINATIONS)).items():
        position = standing_of(destination, stored.get(name)).position
        for profile in destination.profiles or [EVERY_PROFILE]:
            holds[profile] = min(position, holds.get(profile, position))
    await backend.history.outbox.hold(holds)


async def _review(backend: Backend) -> None:
    stored, destinations = await backend.registry.items(STANDINGS), await backend.registry.items(DESTINATIONS)
    failing = [one.failing_since for name, one in stored.items() if name in destinations and one.failing_since]
    backend.metrics.destinations_failing.set(len(failing))
    backend.metrics.destination_delay.set(time.time() - min(failing) if failing else 0)
    await hold_what_is_owed(backend)
    if deleted := stored.keys() - destinations.keys():
        await backend.registry.put(STANDINGS, dict.fromkeys(deleted))
