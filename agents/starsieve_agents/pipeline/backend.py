"""The pipeline as the API, the sources and the destinations see it."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starsieve.errors import UnknownDocument
from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Summary
from starsieve.messages import DocumentId
from starsieve.text.pages import Page
from starsieve_agents.pipeline.deciding.cohort import Cohort
from starsieve_agents.pipeline.deciding.decider import shard_of
from starsieve_agents.pipeline.deciding.owner import SNAPSHOT_SECONDS, ShardOwner
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Arrived, Event, Judged, ProfilePut, Tick, packed_entries
from starsieve_agents.pipeline.operations import ProcessStatus, ShardStatus
from starsieve_agents.pipeline.ports import Unavailable as Unavailable
from starsieve_agents.pipeline.questions import Answer, GetDocument, NotRecent, Question
from starsieve_agents.pipeline.registry.base import Registry

SUMMARY_SHARE = 0.05  # of the engine's time that listing the profiles may take, however often it is asked for
SUMMARIES_AT_ONCE = 1000  # decisions go on in between
KINDS = {Arrived: "document", ProfilePut: "profile", Judged: "feedback"}


class Backend:
    """Every answer covers the whole system, whichever process gives it. Any coroutine may raise Unavailable.

    This class answers from the shards of its own process. A worker's adds the other workers.
    """

    def __init__(self, name: str, owner: ShardOwner, ingest: Ingest, history: History, registry: Registry) -> None:
        self.name, self.owner, self.ingest, self.history, self.registry = name, owner, ingest, history, registry
        self.metrics = metrics = owner.progress.metrics
        owner.history = history
        self._submitted = 0  # answers reflect the journal up to here
        self._edited = 0  # and lists of profiles up to here
        self._editing = asyncio.Lock()
        self._listed: tuple[list[int], list[Summary]] = [], []
        self._listed_position, self._listed_until = 0, 0.0
        self._listed_of: object = None
        metrics.shards.set(owner.shard_count)
        metrics.ready.set_function(self.ready)
        metrics.shards_owned.set_function(lambda: len(owner.held))
        metrics.journal_lag.set_function(lambda: owner.lag)
        metrics.profiles.set_function(lambda: sum(len(cohort.decider.sieve) for cohort in owner.cohorts))

    def problem(self) -> str | None:
        """Why this process is making no progress, if it is not."""
        return self.owner.watchdog.problem()

    def ready(self) -> bool:
        """Whether its state is loaded."""
        return self.owner.ready

    def leads(self) -> bool:
        """Whether this is the one process that runs the services."""
        return self.owner.leads()

    async def submit(self, events: Sequence[Event]) -> None:
        """Journal the events in order. On return they are durable, and answers through this process reflect them."""
        try:
            position = await self._write(events)
        except Unavailable as error:
            self.owner.watchdog.complain("journal", f"the last change could not be stored: {error}")
            raise Unavailable(f"the change could not be stored: {error}") from None
        self.owner.watchdog.complain("journal", None)
        self._submitted = max(self._submitted, position)
        if not all(type(event) in (Arrived, Tick) for event in events):
            self._edited = self._submitted
        await self._follow_up(events, position)

    async def ask(self, question: Question[Answer]) -> Answer:
        """Raises what the question's `answer` raises."""
        return await self.answer(question, self._submitted, None)

    async def summaries(self) -> list[Summary]:
        """Every profile, in any order. The counts may be a few seconds old."""
        return (await self.own_summaries(self._edited, None))[1]

    async def processes(self) -> list[ProcessStatus]:
        """The status of every live process, this one first."""
        return [await self.status()]

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[None]:
        """For checking profiles and then changing them: one at a time, and with every earlier edit in sight."""
        async with self._editing:
            yield

    async def document(self, doc_id: DocumentId) -> Page:
        """A recent document, or else one that has a decision in the history. Raises UnknownDocument."""
        try:
            return await self.ask(GetDocument(None, doc_id))
        except UnknownDocument:
            if page := await asyncio.to_thread(self.history.document, doc_id):
                return page
            raise

    async def attach_pages(self, events: Sequence[Event]) -> None:
        """Give judgements their documents from the history, where those are no longer among the recent ones."""
        bare = [event for event in events if type(event) is Judged and event.page is None]
        if bare and (old := set(await self.ask(NotRecent(None, [event.feedback.doc_id for event in bare])))):
            pages = await asyncio.to_thread(lambda: {doc_id: self.history.document(doc_id) for doc_id in old})
            for event in bare:
                event.page = pages.get(event.feedback.doc_id)

    async def _write(self, events: Sequence[Event]) -> int:
        """Returns the position after the events."""
        entries = await asyncio.to_thread(lambda: list(packed_entries(time.time(), events)))
        position = await self.owner.journal.append(entries)
        shapes: Counter[type] = Counter(map(type, events))
        for shape, kind in KINDS.items():
            self.metrics.ingested.labels(kind).inc(shapes[shape])
        return position

    async def _follow_up(self, events: Sequence[Event], position: int) -> None:
        """What `submit` waits for once the events are journalled. It holds a fast sender back."""
        raise NotImplementedError

    # About this process's own shards, once they have reached a position. Unavailable if that takes too long.

    async def answer(self, question: Question[Answer], position: int, seconds: float | None) -> Answer:
        owner, profile_id = self.owner, question.profile_id

        def found() -> Cohort | None:
            shards = owner.held if profile_id is None else [shard_of(profile_id, owner.shard_count)]
            return next(filter(None, (owner.cohort_of(shard, position) for shard in shards)), None)

        await owner.until(found, seconds)
        if (cohort := found()) is None:
            raise Unavailable("no worker has this state loaded yet")
        return await owner.in_engine(question.answer, cohort.decider.sieve)

    async def own_summaries(self, position: int, seconds: float | None) -> tuple[list[int], list[Summary]]:
        """With the shards that they are of."""
        owner = self.owner
        await owner.until(lambda: owner.ready and (owner.position >= position or not owner.held), seconds)
        cohorts = {shard: cohort for shard in sorted(owner.held) if (cohort := owner.cohort_of(shard, position))}
        started, reached = time.monotonic(), owner.position
        versions = {shard: (id(cohort), cohort.decider.edits) for shard, cohort in cohorts.items()}
        if started < self._listed_until and position <= self._listed_position and versions == self._listed_of:
            return self._listed
        summaries = []
        for sieve in {cohort.decider.sieve for cohort in cohorts.values()}:
            ids = await owner.in_engine(sieve.profile_ids)
            for start in range(0, len(ids), SUMMARIES_AT_ONCE):
                summaries += await owner.in_engine(_summarise, sieve, ids[start : start + SUMMARIES_AT_ONCE])
        self._listed = [shard for shard, cohort in cohorts.items() if owner.cohort_of(shard) is cohort], summaries
        self._listed_position, self._listed_of = reached, versions
        self._listed_until = started + min(SNAPSHOT_SECONDS, (time.monotonic() - started) / SUMMARY_SHARE)
        return self._listed

    async def status(self) -> ProcessStatus:
        owner = self.owner
        shards = [
            ShardStatus(shard, count, cohort.position, owner.store.saved_at(shard))
            for cohort in list(owner.cohorts)
            for shard, count in (await owner.in_engine(cohort.decider.profile_counts)).items()
        ]
        expired = max((cohort.decider.marks.expired for cohort in owner.cohorts), default=0)
        progress = owner.progress
        return ProcessStatus(
            self.name, shards, progress.funnel, 0, owner.lag, *progress.meter.read(), expired, progress.open_window
        )


def _summarise(sieve: Filter, profile_ids: list[str]) -> list[Summary]:
    return [sieve.summary(profile_id) for profile_id in profile_ids if profile_id in sieve]
