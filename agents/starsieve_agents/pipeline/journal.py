"""The journal: one order of events, of which every decision is a function. Kafka and SQLite hold the same entries."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from starsieve.errors import UnreadableState
from starsieve.messages import DocumentId, Feedback, Profile, Source, parse
from starsieve.text.pages import Page

VERSION = b"\x01"
ENTRY_BYTES = 900_000

Kind = Literal["document", "profile", "feedback"]
Headers = list[tuple[str, bytes]]
Stored = TypeVar("Stored")


class Original(Struct, omit_defaults=True):
    """A record as it came, kept so that it can be published and replayed if it is refused."""

    kind: Kind
    value: bytes | None
    key: bytes | None = None
    headers: Headers = []
    source: Source | None = None
    truncated: bool = False


class _Event(Struct, kw_only=True, omit_defaults=True, tag_field="event"):
    offset: int | None = None  # in the entry's origin


class Arrived(_Event, tag="document"):
    page: Page
    trace: Headers | None = None


class ProfilePut(_Event, tag="profile"):
    profile: Profile
    sent: float | None = None  # the record's own time, in epoch seconds


class ProfileDeleted(_Event, tag="delete"):
    profile_id: str


class ProfileImported(_Event, tag="import"):
    profile_id: str
    parts: dict[str, bytes]


class Judged(_Event, tag="feedback"):
    feedback: Feedback  # its `document`, if it had one, is in `page`
    page: Page | None
    original: Original
    wait: float  # seconds that it may wait for its document; in the event, so that a replay cannot differ
    sent: float | None = None


class Erased(_Event, tag="erase"):
    doc_id: DocumentId


class Rejected(_Event, tag="rejected"):
    cause: str
    original: Original


class Tick(_Event, tag="tick"):
    """The input sent before the entry's time has been journalled. Time passes only by ticks, so not in a backlog."""


Event = Arrived | ProfilePut | ProfileDeleted | ProfileImported | Judged | Erased | Rejected | Tick


class Origin(Struct, frozen=True):
    """The input partition that an entry was copied from."""

    topic_id: str  # not the name: a topic that is made again starts again at offset 0
    partition: int
    next_offset: int  # everything below it is journalled once this entry is


class Entry(Struct, omit_defaults=True):
    time: float  # when it was journalled, in epoch seconds
    events: list[Event]
    origin: Origin | None = None


class Marks(Struct):
    """How far each input partition has been read. An agent may journal a record twice; readers take it once."""

    next_offsets: dict[str, int] = {}

    def next_offset(self, topic_id: str, partition: int) -> int:
        return self.next_offsets.get(f"{topic_id}:{partition}", 0)

    def fresh(self, entry: Entry) -> list[Event]:
        """The entry's events that have not been seen. Moves the mark past them."""
        if (origin := entry.origin) is None:
            return entry.events
        mark = self.next_offset(origin.topic_id, origin.partition)
        self.next_offsets[f"{origin.topic_id}:{origin.partition}"] = max(mark, origin.next_offset)
        return [event for event in entry.events if event.offset is None or event.offset >= mark]


def erasure(doc_id: str) -> Erased:
    """Raises InvalidInput for an id that no document can have: in the journal it could not be read back."""
    return parse({"doc_id": doc_id}, Erased)


def pack(value: object) -> bytes:
    """An entry, or any other stored shape, as a version byte and MessagePack."""
    return VERSION + msgspec.msgpack.encode(value)


def unpack(packed: bytes, shape: type[Stored]) -> Stored:
    if packed[:1] != VERSION:
        raise UnreadableState(f"a stored {shape.__name__} has format {packed[:1].hex()}; upgrade starsieve to read it")
    try:
        return msgspec.msgpack.decode(memoryview(packed)[1:], type=shape)
    except msgspec.DecodeError as error:
        raise UnreadableState(f"a stored {shape.__name__} is damaged: {error}") from None


def packed_entries(time: float, events: Sequence[Event], origin: Origin | None = None) -> Iterator[bytes]:
    """The events as entries of about ENTRY_BYTES at most, or of one larger event. With an origin, they have offsets."""
    run: list[msgspec.Raw] = []
    size = 0
    for event in events:
        encoded = msgspec.msgpack.encode(event)
        if run and size + len(encoded) > ENTRY_BYTES:
            reached = origin and msgspec.structs.replace(origin, next_offset=event.offset)
            yield pack({"time": time, "events": run, "origin": reached})
            run, size = [], 0
        run.append(msgspec.Raw(encoded))
        size += len(encoded)
    yield pack({"time": time, "events": run, "origin": origin})
