"""The decisions that workers of version 1 published. They had no history topic, so these are in the decisions topic."""

from contextlib import suppress

import msgspec
from aiokafka import TopicPartition
from msgspec import Struct

from starsieve.messages import DocumentId
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.registry.base import Registry, Table
from starsieve_agents.worker.history.reader import Reader
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue

DEPTH = 160_000  # offsets, as many as those workers showed
ENDS = Table("decisions-of-version-1", dict[int, int])


class _Decided(Struct):
    id: str
    profile_id: str
    doc_id: DocumentId


async def mark_end(settings: WorkerSettings, catalogue: Catalogue, registry: Registry) -> None:
    """Each worker does this before it publishes, so the first finds only the decisions of version 1."""
    topics = settings.topics
    if await registry.get(ENDS, topics.decisions) is None:
        ends = await catalogue.ends(catalogue.partitions(topics.decisions))
        if not any((await catalogue.ends(catalogue.partitions(topics.history))).values()):
            found = {partition.partition: end for partition, end in ends.items() if end}
            await registry.update(ENDS, topics.decisions, lambda marked: found if marked is None else marked)


async def decisions(settings: WorkerSettings, registry: Registry, reader: Reader) -> list[Item]:
    """By time, and so in the same order on every worker."""
    ends, items = await registry.get(ENDS, settings.topics.decisions) or {}, []
    for number, end in sorted(ends.items()):
        partition = TopicPartition(settings.topics.decisions, number)
        async for records in reader.between(partition, max(0, end - DEPTH // len(ends)), end):
            for record in records:
                with suppress(ValueError, TypeError):  # not starsieve's
                    one = msgspec.json.decode(record.value, type=_Decided)
                    items.append(Item(one.id, one.profile_id, str(one.doc_id), record.value, record.timestamp / 1000))
    return sorted(items, key=lambda item: item.time)
