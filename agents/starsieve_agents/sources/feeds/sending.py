"""The feeds of `starsieve send`, polled in the command's own process, and the file that remembers them."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from starsieve.disk import replacing
from starsieve.errors import InvalidInput, UnreadableState
from starsieve.text.pages import accept
from starsieve_agents.connections.fetch import Fetcher
from starsieve_agents.connections.private import Refused
from starsieve_agents.sources.feeds import version1
from starsieve_agents.sources.feeds.documents import shown
from starsieve_agents.sources.feeds.polling import Download, Memory, News, Poller, sift
from starsieve_agents.sources.files.problems import Problems
from starsieve_agents.sources.files.reader import Record

STATE_VERSION = 2
REMEMBERED = 10_000  # entries of one feed, beyond those that it now lists


class _Versioned(Struct):
    version: int


class State(_Versioned):
    feeds: dict[str, Memory]  # by a digest of the URL, which may hold a key


class _Seen1(Struct):
    conditions: dict[str, str] = {}
    entries: list[str] = []


class _State1(_Versioned):
    feeds: dict[str, _Seen1]


class LocalFeeds:
    """With a `state_file`, what was sent is also remembered from run to run."""

    def __init__(self, problems: Problems, state_file: Path | None = None, encoding: str | None = None) -> None:
        self._problems, self._state_file, self._encoding = problems, state_file, encoding
        self._state = load_state(state_file) if state_file and state_file.exists() else State(STATE_VERSION, {})
        self._runner, self._fetcher = asyncio.Runner(), Fetcher(None)
        self._poller = Poller(self._fetcher, _sift_here)

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._fetcher.aclose())

    @contextmanager
    def news(self, url: str) -> Iterator[list[Record]]:
        """The feed's new and changed entries. They count as sent once the block ends without an error."""
        key, records = version1.digest(url), []
        news = News([], self._state.feeds.get(key, Memory()))
        try:
            news = self._runner.run(self._poller.poll(url, news.memory, self._encoding))
        except (Refused, InvalidInput) as error:
            self._problems.report(shown(url), str(error))
        for document in news.documents:
            try:
                records.append(Record(accept(document), document, shown(url), 0))
            except InvalidInput as error:
                self._problems.report(shown(url), str(error))
        yield records
        self._state.feeds[key] = msgspec.structs.replace(news.memory, address=None)  # it too may hold a key
        if self._state_file:
            with replacing(self._state_file) as file:
                file.write(msgspec.json.encode(self._state))


async def _sift_here(answer: Download, memory: Memory) -> News:
    return sift(answer, memory, REMEMBERED)


def load_state(path: Path) -> State:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).version
        if version > STATE_VERSION:
            raise UnreadableState(f"{path} was written by a later version of starsieve")
        if version == STATE_VERSION:
            return msgspec.json.decode(content, type=State)
        feeds = msgspec.json.decode(content, type=_State1).feeds.items()
    except msgspec.DecodeError as error:
        raise UnreadableState(f"{path} is not a feed state file: {error}") from None
    return State(STATE_VERSION, {key: Memory(conditions=one.conditions, version1=one.entries) for key, one in feeds})
