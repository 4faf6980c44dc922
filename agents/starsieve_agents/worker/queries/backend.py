"""The API's view of the whole system from any worker."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager

from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Summary
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline import questions
from starsieve_agents.pipeline.backend import Result, Unavailable
from starsieve_agents.pipeline.deciding.decider import Parts, engine_parts, shard_of
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Event
from starsieve_agents.pipeline.operations import ProcessStatus, ShardStatus
from starsieve_agents.worker.agents.ingest import PASSING, Intake
from starsieve_agents.worker.agents.table import RedisStore
from starsieve_agents.worker.queries.peers import ANSWER_SECONDS, Answer, Peers, Question
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.cohort import Cohort
from starsieve_agents.worker.shards.owner import ShardOwner
from starsieve_agents.worker.shards.progress import Progress

PATIENCE_SECONDS = 15  # outlasts a failover
SUMMARY_SHARE = 0.1  # of the engine's time, at most
SUMMARIES_AT_ONCE = 1000  # decisions go on in between


class WorkerBackend:
    """Every worker holds the common state. Another worker's profile is borrowed from it for the time of a read."""

    def __init__(
        self,
        settings: WorkerSettings,
        ingest: Ingest,
        history: History,
        intake: Intake,
        deciding: ShardOwner,
        store: RedisStore,
        peers: Peers,
        tally: Progress,
        watchdog: Watchdog,
    ) -> None:
        self.ingest, self.history = ingest, history
        self._settings, self._intake, self._deciding, self._store = settings, intake, deciding, store
        self._peers, self._tally, self._watchdog = peers, tally, watchdog
        self._submitted = 0  # reads reflect the journal up to here
        self._summaries = Answer()
        self._summaries_position, self._summaries_until = 0, 0.0

    def problem(self) -> str | None:
        return self._watchdog.problem()

    def ready(self) -> bool:
        return self._deciding.ready

    async def submit(self, events: Sequence[Event]) -> None:
        with _unavailable():
            async with asyncio.timeout(PATIENCE_SECONDS):
                while self._deciding.wanted is None:  # not yet in the group
                    await asyncio.sleep(0.1)
                position = await self._intake.submit(events)
        self._submitted = max(self._submitted, position)
        await self._deciding.reached(position, PATIENCE_SECONDS)  # holds a fast sender back

    async def ask(self, question: questions.Question[Result]) -> Result:
        return await self.inspect(question.profile_id, question.answer)

    def leads(self) -> bool:
        return self._deciding.leads()

    async def inspect(self, profile_id: str | None, read: Callable[[Filter], Result]) -> Result:
        deadline = time.monotonic() + PATIENCE_SECONDS
        shard = None if profile_id is None else shard_of(profile_id, self._settings.shards)
        while time.monotonic() < deadline:
            if await self._deciding.reached(self._submitted, 1):
                if lane := self._lane(shard):
                    return await self._deciding.in_engine(read, lane.decider.sieve)
                owner = Answer() if profile_id is None else await self._owners_copy(profile_id, shard)
                if owner and (sieve := await self._any_sieve()) is not None:
                    return await self._deciding.in_engine(_read_with, sieve, profile_id, owner.parts, read)
            await asyncio.sleep(0.1)
        raise Unavailable("no worker has this state loaded yet")

    async def summaries(self) -> list[Summary]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        question, missing = Question("summaries", self._submitted), set(range(self._settings.shards))
        while time.monotonic() < deadline:
            answers = [await self.answer(question)]
            if len(answers[0].shards) < self._settings.shards:
                with _unavailable():
                    answers += [answer async for answer in self._peers.ask(question)]
            if not (missing := set(range(self._settings.shards)).difference(*(answer.shards for answer in answers))):
                return list({one.id: one for answer in reversed(answers) for one in answer.summaries}.values())
            await asyncio.sleep(0.2)
        raise Unavailable(f"no worker answers for shard {min(missing)}")

    async def processes(self) -> list[ProcessStatus]:
        with _unavailable():
            others = [answer.status async for answer in self._peers.ask(Question("status")) if answer.status]
        return [await self._status(), *sorted(others, key=lambda status: status.name)]

    async def answer(self, question: Question) -> Answer:
        """For this worker's own shards."""
        if question.about == "status":
            return Answer(status=await self._status())
        shard = shard_of(question.profile_id, self._settings.shards) if question.about == "profile" else None
        if not self._lane(shard) or not await self._deciding.reached(question.position, ANSWER_SECONDS - 1):
            return Answer()
        if shard is None:
            return await self._own_summaries(question.position)
        if lane := self._lane(shard):
            return await self._deciding.in_engine(_lend, lane, shard, question.profile_id)
        return Answer()

    def _lane(self, shard: int | None) -> Cohort | None:
        """None while the shard is still being replayed: it would show the past."""
        lanes = reversed(self._deciding.lanes)
        return next(
            (lane for lane in lanes if (shard is None or shard in lane.shards) and self._deciding.live(lane)), None
        )

    async def _owners_copy(self, profile_id: str, shard: int | None) -> Answer | None:
        with _unavailable():
            async with aclosing(self._peers.ask(Question("profile", self._submitted, profile_id))) as answers:
                return await anext((answer async for answer in answers if shard in answer.shards), None)

    async def _any_sieve(self) -> Filter | None:
        if lane := self._lane(None):
            return lane.decider.sieve
        if self._deciding.wanted != set():
            return None
        # More workers than shards: this one has no engine of its own.
        with _unavailable():
            common = engine_parts(await self._store.common_parts())
        return await self._deciding.in_engine(Filter.restore, common, {})

    async def _own_summaries(self, position: int) -> Answer:
        lanes = [lane for lane in self._deciding.lanes if self._deciding.live(lane)]
        shards = sorted(shard for lane in lanes for shard in lane.shards)
        started, reached = time.monotonic(), self._deciding.position
        if (
            started < self._summaries_until
            and position <= self._summaries_position
            and shards == self._summaries.shards
        ):
            return self._summaries
        summaries = []
        for lane in lanes:
            sieve = lane.decider.sieve
            ids = await self._deciding.in_engine(sieve.profile_ids)
            for start in range(0, len(ids), SUMMARIES_AT_ONCE):
                summaries += await self._deciding.in_engine(_summarise, sieve, ids[start : start + SUMMARIES_AT_ONCE])
        self._summaries = Answer([shard for shard in shards if shard in self._deciding.held], summaries=summaries)
        self._summaries_position = reached
        self._summaries_until = started + min(5, (time.monotonic() - started) / SUMMARY_SHARE)
        return self._summaries

    async def _status(self) -> ProcessStatus:
        heads = self._store.heads
        shards = [
            ShardStatus(shard, count, lane.position, heads[shard].time if shard in heads else None)
            for lane in list(self._deciding.lanes)
            for shard, count in (await self._deciding.in_engine(_profile_counts, lane)).items()
        ]
        return self._tally.meter.status(shards, self._tally.funnel, self._intake.lag, self._deciding.lag)


@contextmanager
def _unavailable() -> Iterator[None]:
    try:
        yield
    except PASSING as error:
        raise Unavailable(str(error) or "Kafka did not answer in time") from None


def _read_with(sieve: Filter, profile_id: str | None, parts: Parts | None, read: Callable[[Filter], Result]) -> Result:
    """Profiles do not see each other, so a guest changes no decision."""
    if parts is None or profile_id is None or profile_id in sieve:
        return read(sieve)
    sieve.adopt(parts)
    try:
        return read(sieve)
    finally:
        sieve.delete_profile(profile_id)


def _lend(lane: Cohort, shard: int, profile_id: str) -> Answer:
    sieve = lane.decider.sieve
    if shard not in lane.shards:
        return Answer()
    return Answer([shard], parts=sieve.profile_parts(profile_id) if profile_id in sieve else None)


def _summarise(sieve: Filter, profile_ids: list[str]) -> list[Summary]:
    return [sieve.summary(profile_id) for profile_id in profile_ids if profile_id in sieve]


def _profile_counts(lane: Cohort) -> dict[int, int]:
    return {shard: len(lane.decider.profiles_of(shard)) for shard in sorted(lane.shards)}
