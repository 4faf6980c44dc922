"""Questions that one worker puts to all the others, through Redis."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal
from uuid import uuid4

from msgspec import Struct
from redis import RedisError

from starsieve.filtering.reports import Summary
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.deciding.decider import Parts
from starsieve_agents.pipeline.journal import pack, unpack
from starsieve_agents.pipeline.operations import ProcessStatus

ANSWER_SECONDS = 3
KEPT_SECONDS = 30  # an answer that nobody collects

log = logging.getLogger(__name__)


class Question(Struct):
    about: Literal["status", "summaries", "profile"]
    position: int = 0  # the answer must reflect the journal up to here
    profile_id: str = ""
    asker: str = ""
    reply_to: str = ""


class Answer(Struct):
    shards: list[int] = []  # those that it speaks for
    status: ProcessStatus | None = None
    summaries: list[Summary] = []
    parts: Parts | None = None


class Peers:
    def __init__(self, redis: RedisSettings, prefix: str, journal: str, name: str) -> None:
        self._redis, self._prefix, self._name = redis, prefix, name
        self._client: Any = redis.connect_async(health_check_interval=10)
        self._channel = f"{prefix}:questions:{journal}"  # channels span Redis's databases, and prefixes may not
        self._answering: set[asyncio.Task[None]] = set()

    async def ask(self, question: Question) -> AsyncGenerator[Answer, None]:
        """The answers of the other workers, as long as they come in time. Raises ServerError."""
        question.asker, question.reply_to = self._name, f"{self._prefix}:answers:{uuid4().hex}"
        with self._redis.explained():
            listeners = await self._client.publish(self._channel, pack(question))
            for _ in range(listeners - 1):
                if not (reply := await self._client.blpop([question.reply_to], ANSWER_SECONDS)):
                    return
                yield unpack(reply[1], Answer)

    async def serve(self, answer: Callable[[Question], Awaitable[Answer]]) -> None:
        """For ever."""
        while True:
            with suppress(RedisError, OSError):
                async with self._client.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(self._channel)
                    while True:
                        if message := await subscription.get_message(timeout=5):
                            task = asyncio.create_task(self._reply(message["data"], answer))
                            self._answering.add(task)
                            task.add_done_callback(self._answering.discard)
            await asyncio.sleep(0.5)

    async def _reply(self, packed: bytes, answer: Callable[[Question], Awaitable[Answer]]) -> None:
        try:
            question = unpack(packed, Question)
            if question.asker != self._name:
                reply = pack(await answer(question))
                async with self._client.pipeline() as pipe:
                    await pipe.rpush(question.reply_to, reply).expire(question.reply_to, KEPT_SECONDS).execute()
        except Exception as error:
            log.warning("Another worker's question was not answered: %r", error)
