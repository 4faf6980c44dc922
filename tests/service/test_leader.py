"""The services that only the leader runs."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import pytest

from starsieve_agents.pipeline import services
from starsieve_agents.pipeline.services import run_on_leader


@pytest.mark.parametrize("swallowed", [0, 3])
@pytest.mark.parametrize("end", ["the lead passes on", "the process stops"])
def test_a_service_ends_even_if_it_swallows_cancellations(monkeypatch, swallowed, end):
    monkeypatch.setattr(services, "CHECK_SECONDS", 0.001)

    async def scenario():
        leading, events = [True], asyncio.Queue()

        async def service(_backend):
            events.put_nowait("started")
            try:
                for _ in range(swallowed):
                    with suppress(asyncio.CancelledError):
                        await asyncio.Future()
                await asyncio.Future()
            finally:
                events.put_nowait("ended")

        running = asyncio.create_task(run_on_leader(SimpleNamespace(leads=lambda: leading[0]), {"service": service}))
        assert await events.get() == "started"
        if end == "the lead passes on":
            leading[0] = False
            assert await events.get() == "ended"
            leading[0] = True
            assert await events.get() == "started"
        running.cancel()
        assert await events.get() == "ended"
        await asyncio.wait([running])
        assert running.cancelled() and events.empty()

    asyncio.run(asyncio.wait_for(scenario(), 60))
