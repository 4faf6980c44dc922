"""The demo's second part: the rest of the sample, slowly and without end."""

import asyncio
from itertools import count

from starsieve_agents.cli.demo import sample
from starsieve_agents.cli.demo.tour import FIRST_STORIES, dated, send
from starsieve_agents.pipeline.backend import Backend


async def drip(backend: Backend, pause: float) -> None:
    """After the last story they come again under new ids, and are marked as repeats."""
    await send(backend, "document", {"remark": "This record has no title or text, so it becomes a dead letter"})
    stories = sample.stories()
    for number in count(FIRST_STORIES):
        await asyncio.sleep(pause)
        await send(backend, "document", dated(stories[number % len(stories)]) | {"id": f"story-{number + 1}"})
