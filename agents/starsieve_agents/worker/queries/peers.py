"""Questions that one worker puts to all the others, through Redis."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from uuid import uuid4

from msgspec import Struct
from redis import RedisError

from starsieve.filtering.reports import Summary
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.connections.retrying import retrying
from starsieve_agents.pipeline.journal import pack, unpack
from starsieve_agents.pipeline.operations import ProcessStatus
from starsieve_agents.pipeline.ports import Unavailable

ANSWER_SECONDS = 3
KEPT_SECONDS = 30  # an answer that nobody collects, and the lock of a worker that has died

log = logging.getLogger(__name__)


class Enquiry(Struct):
    about: str  # "status", "summaries", or the name of a Question's class
    position: int = 0  # the reply must reflect the journal up to here
    question: bytes = b""
    asker: str = ""
    reply_to: str = ""


class Reply(Struct):
    shards: list[int] = []  # those that the summaries are of
    summaries: list[Summary] = []
    status: ProcessStatus | None = None
    answer: bytes | None = None
    error: tuple[str, str] | None = None  # its class and its message


class Peers:
    def __init__(self, redis: RedisSettings, prefix: str, journal: str, name: str) -> None:
        self._redis, self._prefix, self._name = redis, prefix, name
        self._client: Any = redis.connect_async(health_check_interval=10)
        self._channel = f"{prefix}:questions:{journal}"  # channels span Redis's databases, and prefixes may not
        self._answering: set[asyncio.Task[None]] = set()

    async def ask(self, enquiry: Enquiry, seconds: float = ANSWER_SECONDS) -> AsyncGenerator[Reply, None]:
        """The replies of the other workers, as long as each comes in time. Raises Unavailable."""
        enquiry.asker, enquiry.reply_to = self._name, f"{self._prefix}:answers:{uuid4().hex}"
        with self._explained():
            listeners = await self._client.publish(self._channel, pack(enquiry))
            for _ in range(listeners - 1):
                if not (reply := await self._client.blpop([enquiry.reply_to], seconds)):
                    return
                yield unpack(reply[1], Reply)

    @asynccontextmanager
    async def alone(self, seconds: float) -> AsyncIterator[None]:
        """No other worker is inside at the same time. Raises Unavailable if one stays for longer than this."""
        lock = self._client.lock(f"{self._prefix}:editing", timeout=KEPT_SECONDS, blocking_timeout=seconds, sleep=0.02)
        with self._explained():
            if not await lock.acquire():
                raise Unavailable("another worker is editing profiles")
        try:
            yield
        finally:
            with suppress(RedisError):
                await lock.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._redis.explained():
                yield
        except ServerError as error:
            raise Unavailable(str(error)) from None

    async def serve(self, reply: Callable[[Enquiry], Awaitable[Reply]]) -> None:
        """For ever."""
        async for attempt in retrying(None, (RedisError, OSError), longest=0.5):
            with attempt:
                async with self._client.pubsub(ignore_subscribe_messages=True) as subscription:
                    await subscription.subscribe(self._channel)
                    while True:
                        if message := await subscription.get_message(timeout=5):
                            task = asyncio.create_task(self._reply(message["data"], reply))
                            self._answering.add(task)
                            task.add_done_callback(self._answering.discard)

    async def _reply(self, packed: bytes, reply: Callable[[Enquiry], Awaitable[Reply]]) -> None:
        try:
            enquiry = unpack(packed, Enquiry)
            if enquiry.asker != self._name:
                packed = pack(await reply(enquiry))
                async with self._client.pipeline() as pipe:
                    await pipe.rpush(enquiry.reply_to, packed).expire(enquiry.reply_to, KEPT_SECONDS).execute()
        except Exception as error:
            log.warning("Another worker's question was not answered: %r", error)
