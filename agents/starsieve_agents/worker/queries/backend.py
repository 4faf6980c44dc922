"""A worker's view of the whole system: what its own shards cannot answer, it asks the other workers."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from itertools import groupby
from typing import Any

import msgspec

from starsieve import errors
from starsieve.filtering.reports import Summary
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.deciding.decider import shard_of
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import EDITS, Erased, Event
from starsieve_agents.pipeline.operations import ProcessStatus
from starsieve_agents.pipeline.ports import Unavailable
from starsieve_agents.pipeline.questions import Answer, Question
from starsieve_agents.pipeline.registry.base import Registry
from starsieve_agents.worker.agents.edits import write_edits
from starsieve_agents.worker.agents.ingest import Intake
from starsieve_agents.worker.queries.peers import ANSWER_SECONDS, Enquiry, Peers, Reply
from starsieve_agents.worker.topics.clients import PASSING
from starsieve_agents.worker.topics.sender import Sender

PATIENCE_SECONDS = 15  # outlasts a failover


class WorkerBackend(Backend):
    def __init__(
        self,
        name: str,
        owner: ShardOwner,
        ingest: Ingest,
        history: History,
        registry: Registry,
        intake: Intake,
        profiles_topic: Sender,
        peers: Peers,
    ) -> None:
        super().__init__(name, owner, ingest, history, registry)
        self._intake, self._profiles_topic, self._peers = intake, profiles_topic, peers
        intake.attach_pages = self.attach_pages

    async def ask(self, question: Question[Answer]) -> Answer:
        return await _patiently(self._ask, question)

    async def summaries(self) -> list[Summary]:
        return await _patiently(self._all_summaries)

    async def processes(self) -> list[ProcessStatus]:
        others = [reply.status async for reply in self._peers.ask(Enquiry("status")) if reply.status]
        return [await self.status(), *sorted(others, key=lambda status: status.name)]

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[None]:
        async with super().editing(), self._peers.alone(PATIENCE_SECONDS):
            self._submitted = self._edited = max(self._submitted, await self._write([]))  # after every worker's edits
            yield

    async def status(self) -> ProcessStatus:
        return msgspec.structs.replace(await super().status(), input_lag=self._intake.lag)

    async def reply(self, enquiry: Enquiry) -> Reply:
        """To another worker, for this one's own shards."""
        if enquiry.about == "status":
            return Reply(status=await self.status())
        if enquiry.about == "summaries":
            return Reply(*await self.own_summaries(enquiry.position, ANSWER_SECONDS - 1))
        question = msgspec.msgpack.decode(enquiry.question, type=Question.kinds[enquiry.about])
        try:
            if self._is_mine(question):
                return Reply(
                    answer=msgspec.msgpack.encode(await self.answer(question, enquiry.position, ANSWER_SECONDS - 1))
                )
        except (errors.InvalidInput, errors.UnknownProfile, errors.UnknownDocument) as error:
            return Reply(error=(type(error).__name__, str(error)))
        except Unavailable:
            pass
        return Reply()

    def _is_mine(self, question: Question[Any]) -> bool:
        wanted, profile_id = self.owner.wanted or set(), question.profile_id
        return bool(wanted) if profile_id is None else shard_of(profile_id, self.owner.shard_count) in wanted

    async def _ask(self, question: Question[Answer]) -> Answer:
        if self._is_mine(question):
            return await self.answer(question, self._submitted, 1)
        enquiry = Enquiry(type(question).__name__, self._submitted, msgspec.msgpack.encode(question))
        async with aclosing(self._peers.ask(enquiry, PATIENCE_SECONDS)) as replies:
            async for reply in replies:
                if reply.error:
                    raise getattr(errors, reply.error[0], errors.InvalidInput)(reply.error[1])
                if reply.answer is not None:
                    answer: Answer = msgspec.msgpack.decode(reply.answer, type=question.answer_type())
                    return answer
        raise Unavailable("no worker has this state loaded yet")

    async def _all_summaries(self) -> list[Summary]:
        replies = [Reply(*await self.own_summaries(self._edited, ANSWER_SECONDS))]
        if len(replies[0].shards) < self.owner.shard_count:
            replies += [reply async for reply in self._peers.ask(Enquiry("summaries", self._edited))]
        if missing := set(range(self.owner.shard_count)).difference(*(reply.shards for reply in replies)):
            raise Unavailable(f"no worker answers for shard {min(missing)}")
        return list({one.id: one for reply in reversed(replies) for one in reply.summaries}.values())

    async def _write(self, events: Sequence[Event]) -> int:
        if not await self.owner.until(lambda: self.owner.wanted is not None, PATIENCE_SECONDS):
            raise Unavailable("this worker has not joined its group yet")
        position = 0
        try:
            for edits, group in groupby(events, lambda event: isinstance(event, EDITS)) if events else [(False, ())]:
                direct = list(group)
                if edits and await write_edits(self._profiles_topic, direct, self._intake.journalled):
                    direct = []  # an empty entry then marks a position after theirs
                async with asyncio.timeout(None if edits else PATIENCE_SECONDS):
                    await self._intake.copy_profiles()
                position = await super()._write(direct)
        except PASSING as error:
            raise Unavailable(str(error) or "Kafka did not answer in time") from None
        return position

    async def _follow_up(self, events: Sequence[Event], position: int) -> None:
        await self.owner.reached(position, PATIENCE_SECONDS)
        if not self.owner.held:  # so it does not follow the journal
            await self.owner.pass_on_erasures([str(event.doc_id) for event in events if isinstance(event, Erased)])


async def _patiently(work: Callable[..., Awaitable[Answer]], *arguments: Any) -> Answer:
    return await retrying(None, Unavailable, first=0.05, longest=0.2, within=PATIENCE_SECONDS)(work, *arguments)
