"""Version 1 could store profiles without most of their parts, after a quick handover. This brings them back."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import suppress

from aiokafka import TopicPartition

from starsieve.errors import StarsieveError
from starsieve.filtering.engine import Filter
from starsieve.messages import Profile
from starsieve.text.pages import Page
from starsieve_agents.pipeline import journal
from starsieve_agents.pipeline.deciding.decider import OWN_PART, engine_parts
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Event
from starsieve_agents.pipeline.ports import Parts, ShardState
from starsieve_agents.worker.history.reader import Reader
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.journal import KafkaJournal

log = logging.getLogger(__name__)


async def recover(
    settings: WorkerSettings, catalogue: Catalogue, states: Mapping[int, ShardState]
) -> dict[int, ShardState]:
    """New states for the shards that have such profiles."""
    (start,) = (await catalogue.starts([TopicPartition(settings.topics.journal, 0)])).values()
    mended = {}
    for shard, state in states.items():
        if not (damaged := await asyncio.to_thread(_damaged, state)):
            continue
        log.warning(
            "The snapshot of shard %d lacks parts of %d profiles, which are being recovered", shard, len(damaged)
        )
        if start == 0:
            mended[shard] = ShardState(0, {}, {})  # the journal has everything
        else:
            remains = _Remains(damaged)
            await remains.read_topic(settings, catalogue)
            await remains.read_journal(settings, catalogue, range(start, state.position))
            mended[shard] = await asyncio.to_thread(remains.salvaged, state)
    return mended


def _damaged(state: ShardState) -> set[str]:
    """Of version 1. What a later version has stored and this one cannot read must be left as it is."""
    trial, damaged = Filter(), set()
    for profile_id, parts in state.profiles.items():
        if all(part.startswith(b"\x01") for part in parts.values()):
            try:
                trial.release(trial.adopt(engine_parts(parts)))
            except StarsieveError:
                damaged.add(profile_id)
    return damaged


class _Remains:
    """What Kafka still holds of some profiles."""

    def __init__(self, profile_ids: Collection[str]) -> None:
        self._ids = profile_ids
        self._definitions: dict[str, Profile] = {}
        self._imported: dict[str, Parts] = {}
        self._judged: defaultdict[str, list[journal.Judged]] = defaultdict(list)
        self._pages: dict[str, Page] = {}

    async def read_topic(self, settings: WorkerSettings, catalogue: Catalogue) -> None:
        reader, ingest = Reader(settings.kafka), Ingest()
        for partition, end in (await catalogue.ends(catalogue.partitions(settings.topics.profiles))).items():
            async for records in reader.between(partition, 0, end):
                for record in records:
                    self._note(ingest.event("profile", Record(record.value, record.key)))

    async def read_journal(self, settings: WorkerSettings, catalogue: Catalogue, positions: range) -> None:
        """Twice: the second time for the documents that turned out to be judged."""
        async for event in _events(settings, catalogue, positions):
            self._note(event)
        wanted = {str(one.feedback.doc_id) for judged in self._judged.values() for one in judged}
        async for event in _events(settings, catalogue, positions):
            if isinstance(event, journal.Arrived) and str(event.page.id) in wanted:
                self._pages[str(event.page.id)] = event.page

    def _note(self, event: Event) -> None:
        match event:
            case journal.ProfilePut(profile) if profile.id in self._ids:
                self._definitions[profile.id] = profile
            case journal.Judged(feedback) if feedback.profile_id in self._ids:
                self._judged[feedback.profile_id].append(event)
            case journal.ProfileDeleted(profile_id) | journal.ProfileImported(profile_id) if profile_id in self._ids:
                for known in self._definitions, self._imported, self._judged:
                    known.pop(profile_id, None)
                if isinstance(event, journal.ProfileImported):
                    self._imported[profile_id] = event.parts
            case journal.Erased(doc_id):
                for judged in self._judged.values():
                    judged[:] = [one for one in judged if str(one.feedback.doc_id) != str(doc_id)]

    def salvaged(self, state: ShardState) -> ShardState:
        sieve, profiles = Filter.restore(engine_parts(state.common), {}), dict(state.profiles)
        for profile_id in sorted(self._ids):
            parts, definition = profiles.pop(profile_id), self._definitions.get(profile_id)
            if profile_id in self._imported:
                sieve.adopt(self._imported[profile_id])
                if definition:
                    sieve.put_profile(definition, lenient=True)
            elif definition:
                sieve.salvage(definition, engine_parts(parts))
            else:
                log.error(
                    "The profile %r is lost, for nothing holds its definition any more: create it again", profile_id
                )
                continue
            for judged in self._judged[profile_id]:
                given, page = judged.feedback, judged.page or self._pages.get(str(judged.feedback.doc_id))
                with suppress(StarsieveError):  # its document has expired
                    sieve.feedback(
                        profile_id, given.doc_id, given.relevant, document=page, scope=given.scope, by=given.by
                    )
            profiles[profile_id] = sieve.profile_parts(profile_id) | {OWN_PART: parts[OWN_PART]}
            log.warning(
                "The profile %r is recovered, but feedback that the journal no longer holds may be lost", profile_id
            )
        return ShardState(state.position, state.common, profiles)


async def _events(settings: WorkerSettings, catalogue: Catalogue, positions: range) -> AsyncIterator[Event]:
    reader, marks, position = KafkaJournal(catalogue, settings.topics.journal), journal.Marks(), positions.start
    try:
        while position < positions.stop:
            for place, packed in await reader.read(position, seconds=1):
                position = place + 1
                for event in marks.fresh(journal.unpack(packed, journal.Entry)) if place in positions else ():
                    yield event
    finally:
        await reader.close()
