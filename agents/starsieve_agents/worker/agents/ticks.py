"""Writes the ticks by which time passes in the journal."""

import asyncio
import time
from contextlib import suppress

from starsieve_agents.pipeline.journal import Tick
from starsieve_agents.worker.agents.ingest import PASSING, Intake
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.owner import ShardOwner
from starsieve_agents.worker.topics.catalogue import Catalogue

TICK_SECONDS = 1.0


async def write_ticks(settings: WorkerSettings, catalogue: Catalogue, intake: Intake, deciding: ShardOwner) -> None:
    """For ever, while this worker has shard 0. A tick waits until all that was sent before it is in the journal."""
    while True:
        await asyncio.sleep(TICK_SECONDS)
        if not deciding.leads():
            continue
        with suppress(*PASSING):
            await catalogue.refresh()
            moment, topics = time.time(), catalogue.topics
            ends = await catalogue.ends(catalogue.partitions(*settings.topics.documents, settings.topics.feedback))
            while deciding.leads() and catalogue.topics == topics:
                if all(deciding.mark(topics[tp.topic].id, tp.partition) >= end for tp, end in ends.items()):
                    await intake.submit([Tick()], moment)
                    break
                await asyncio.sleep(0.1)
