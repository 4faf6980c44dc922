"""Polls feeds with conditional requests, and remembers which entries have been sent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import msgspec
from msgspec import Struct

from starsieve.errors import InvalidInput, UnreadableState
from starsieve.messages import limits
from starsieve.text.pages import accept
from starsieve_agents.sources.feeds.entries import feed_documents
from starsieve_agents.sources.files.problems import Problems
from starsieve_agents.sources.files.reader import Record

STATE_VERSION = 1
REMEMBERED = 10_000  # entries of one feed, beyond those that it now lists
FETCH_SECONDS = 60


class Seen(Struct):
    conditions: dict[str, str] = {}  # the headers of the next request
    entries: list[str] = []  # digests, oldest first


class State(Struct):
    version: int
    feeds: dict[str, Seen]  # by a digest of the URL, which may hold a key


class Poller:
    """With a `state_file`, what was sent is also remembered from run to run."""

    def __init__(self, problems: Problems, state_file: Path | None = None) -> None:
        self._problems, self._state_file = problems, state_file
        self._state = load_state(state_file) if state_file and state_file.exists() else State(STATE_VERSION, {})
        headers = {"user-agent": "starsieve", "accept-encoding": "gzip"}
        self._client = httpx.Client(headers=headers, follow_redirects=True, timeout=httpx.Timeout(20, connect=5))

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def news(self, url: str) -> Iterator[list[Record]]:
        """The feed's new and changed entries. They count as sent once the block ends without an error."""
        key = _digest(url)
        seen = self._state.feeds.get(key, Seen())
        try:
            records, seen = self._poll(url, seen)
        except InvalidInput as error:
            self._problems.report(_shown(url), str(error))
            records = []
        yield records
        self._state.feeds[key] = seen
        if self._state_file:
            draft = self._state_file.with_name(f"{self._state_file.name}.new")
            draft.write_bytes(msgspec.json.encode(self._state))
            draft.replace(self._state_file)

    def _poll(self, url: str, seen: Seen) -> tuple[list[Record], Seen]:
        response, content = self._fetch(url, seen.conditions)
        if response.status_code == httpx.codes.NOT_MODIFIED:
            return [], seen
        documents = feed_documents(content, _shown(str(response.url)), response.headers.get("content-type", ""))
        # Some feeds stamp every entry with the present time, so that is no sign of change.
        listed = {_digest({**document, "time": None, "meta": None}): document for document in documents}
        records, sent = [], set(seen.entries)
        for document in (document for digest, document in listed.items() if digest not in sent):
            try:
                records.append(Record(accept(document), document, _shown(url), 0))
            except InvalidInput as error:
                self._problems.report(_shown(url), str(error))
        validators = {"if-none-match": "etag", "if-modified-since": "last-modified"}
        conditions = {
            ours: response.headers[theirs] for ours, theirs in validators.items() if theirs in response.headers
        }
        earlier = [digest for digest in seen.entries if digest not in listed]
        return records, Seen(conditions, [*earlier[-REMEMBERED:], *listed])

    def _fetch(self, url: str, conditions: dict[str, str]) -> tuple[httpx.Response, bytes]:
        content, deadline = bytearray(), time.monotonic() + FETCH_SECONDS
        try:
            with self._client.stream("GET", url, headers=httpx.Headers(conditions, encoding="utf-8")) as response:
                if response.is_error:
                    raise InvalidInput(f"the server answered {response.status_code} {response.reason_phrase}")
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > limits.RECORD_BYTES or time.monotonic() > deadline:
                        raise InvalidInput(f"the feed takes over {limits.RECORD_BYTES:,} bytes or {FETCH_SECONDS} s")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InvalidInput(f"the request failed: {str(error) or type(error).__name__}") from None
        return response, bytes(content)


def _shown(url: str) -> str:
    """Without the password and the query, where private feeds carry their keys."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _digest(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=12).hexdigest()


def load_state(path: Path) -> State:
    try:
        state = msgspec.json.decode(path.read_bytes(), type=State)
    except msgspec.DecodeError as error:
        raise UnreadableState(f"{path} is not a feed state file: {error}") from None
    if state.version > STATE_VERSION:
        raise UnreadableState(f"{path} was written by a later version of starsieve")
    return state
