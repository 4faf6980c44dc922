"""Writes the ticks by which time passes in the journal."""

import asyncio
import time
from contextlib import suppress

from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.journal import Tick, packed_entries
from starsieve_agents.worker.agents.ingest import Intake
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.clients import PASSING

TICK_SECONDS = 1.0


async def write_ticks(settings: WorkerSettings, catalogue: Catalogue, intake: Intake, owner: ShardOwner) -> None:
    """For ever, while this worker has shard 0. A tick waits until all that was sent before it is in the journal."""
    while True:
        await asyncio.sleep(TICK_SECONDS)
        if not owner.leads():
            continue
        with suppress(*PASSING):
            await catalogue.refresh()
            moment, topics = time.time(), catalogue.topics
            ends = await catalogue.ends(catalogue.partitions(*settings.topics.documents, settings.topics.feedback))
            while owner.leads() and catalogue.topics == topics:
                if all(intake.mark(topics[tp.topic].id, tp.partition) >= end for tp, end in ends.items()):
                    await intake.copy_profiles()
                    await owner.journal.append(list(packed_entries(moment, [Tick()])))
                    break
                await asyncio.sleep(0.1)
