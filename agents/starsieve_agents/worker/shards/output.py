"""The pipeline's output on Kafka: what the deciders give, as records of the output topics."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence

import msgspec
from aiokafka.errors import ProducerFenced
from msgspec.structs import replace

from starsieve.messages import Decision
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.ports import Decided, Fenced, Forgetting
from starsieve_agents.worker.history.log import history_records
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import TimedRecords, Transactions
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.clients import KafkaRecord

FIRST_MATCHES = 100

_encode = msgspec.json.Encoder().encode


class KafkaOutput:
    pause = 0.04

    def __init__(
        self,
        settings: WorkerSettings,
        catalogue: Catalogue,
        forget: Callable[[list[Forgetting]], Awaitable[None]] | None = None,
    ) -> None:
        self._settings, self._catalogue, self._forget = settings, catalogue, forget

    async def take_over(self, shard: int) -> "ShardPublisher":
        settings, topics = self._settings, self._settings.topics
        names = topics.decisions, topics.dead_letters, topics.history
        limits = dict(zip(names, await asyncio.gather(*map(self._catalogue.record_limit, names)), strict=True))
        transactions = await Transactions.take_over(settings.kafka, settings.shard_name(shard), topics.journal, limits)
        transactions.note = str(settings.shards)
        return ShardPublisher(settings, transactions, limits)

    async def forget(self, forgettings: list[Forgetting]) -> None:
        if self._forget:
            await self._forget(forgettings)


class ShardPublisher:
    def __init__(self, settings: WorkerSettings, transactions: Transactions, limits: dict[str, int]) -> None:
        self._topics, self._transactions, self._limits = settings.topics, transactions, limits
        self.position = transactions.position

    async def publish(self, output: Sequence[Decided], position: int, thorough: bool) -> None:
        records = [records for decided in output for records in self._records(decided)]
        try:
            await self._transactions.publish(records, position, thorough)
        except ProducerFenced as error:
            raise Fenced from error

    async def close(self) -> None:
        await self._transactions.close()

    def _records(self, decided: Decided) -> Iterator[TimedRecords]:
        topics, decisions, traces = self._topics, decided.decisions, decided.traces
        if decisions:
            encoded, limit = list(map(_encode, decisions)), self._limits[topics.decisions]
            if max(map(len, encoded)) > limit:
                encoded = [
                    _shortened(one) if len(json) > limit else json for one, json in zip(decisions, encoded, strict=True)
                ]
            records: list[KafkaRecord] = [
                (one.profile_id.encode(), json, traces.get(one.id, []))
                for one, json in zip(decisions, encoded, strict=True)
            ]
            yield TimedRecords(topics.decisions, decided.time, records)
            yield TimedRecords(
                topics.history, decided.time, history_records(decisions, encoded, decided.pages.values())
            )
        if decided.dead_letters:
            records = letter_records(decided.dead_letters, self._limits[topics.dead_letters])
            yield TimedRecords(topics.dead_letters, decided.time, records)


def letter_records(letters: Sequence[DeadLetter], limit: int) -> list[KafkaRecord]:
    fitting = (letter.within(limit) for letter in letters)
    return [(one.original.key, one.original.value, one.headers()) for one in fitting]


def _shortened(decision: Decision) -> bytes:
    """The list of matches is the one field without a small bound: a document may hold a whole watch list."""
    return _encode(replace(decision, why=replace(decision.why, matches=decision.why.matches[:FIRST_MATCHES])))
