"""The journal: one order of events, of which every decision is a function. Kafka and SQLite hold the same entries."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeVar

import msgspec
import zstandard
from msgspec import Struct

from starsieve.errors import StarsieveError, UnreadableState
from starsieve.messages import DocumentId, Feedback, Profile, Source, parse
from starsieve.text.pages import Page

PLAIN, COMPRESSED = b"\x01", b"\x02"  # the first byte of whatever is stored
ENTRY_BYTES = 900_000
ANALYSED_AT_ONCE = 256
CAUSE_CHARACTERS = 500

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
    doc_id: str | None = None  # the document that it is or judges, so that an erasure finds it


class _Event(Struct, kw_only=True, omit_defaults=True, tag_field="event"):
    offset: int | None = None  # in the entry's origin
    unread: list[str] | None = None  # fields of its record that hold text and were not read


class Arrived(_Event, tag="document"):
    page: Page
    trace: Headers | None = None
    analysis: bytes | None = None  # of use only to an engine with the entry's fingerprint


class ProfilePut(_Event, tag="profile"):
    profile: Profile
    sent: float | None = None  # the record's own time, in epoch seconds


class ProfileDeleted(_Event, tag="delete"):
    profile_id: str


class ProfileImported(_Event, tag="import"):
    profile_id: str
    parts: dict[str, bytes]
    profile: Profile | None = None  # its definition, which the parts also hold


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


class Registered(_Event, tag="registry"):
    """Changes of sources, destinations or keys. No decision depends on them."""

    sealed: bytes


Event = Arrived | ProfilePut | ProfileDeleted | ProfileImported | Judged | Erased | Rejected | Tick | Registered
EDITS = (ProfilePut, ProfileDeleted, ProfileImported)


class Origin(Struct, frozen=True, omit_defaults=True):
    """The input partition that an entry was copied from."""

    topic_id: str  # not the name: a topic that is made again starts again at offset 0
    partition: int
    next_offset: int  # everything below it is journalled once this entry is
    expired: tuple[str, int] | None = None  # the topic's name and first offset, if reading had to jump there


class Entry(Struct, omit_defaults=True):
    time: float  # when it was journalled, in epoch seconds
    events: list[Event]
    origin: Origin | None = None
    fingerprint: str = ""  # of the engine that wrote it


class Gap(NamedTuple):
    """Offsets of an input partition that expired unread."""

    topic: str
    partition: int
    start: int
    end: int


class Marks(Struct):
    """How far each input partition has been read. An agent may journal a record twice; readers take it once."""

    next_offsets: dict[str, int] = {}
    expired: int = 0  # offsets in all gaps

    def next_offset(self, topic_id: str, partition: int) -> int:
        return self.next_offsets.get(f"{topic_id}:{partition}", 0)

    def gap_before(self, entry: Entry) -> Gap | None:
        """Counts it too. Call it before `fresh`. What expired before a partition was first read is no loss."""
        if (origin := entry.origin) is None or origin.expired is None:
            return None
        topic, first = origin.expired
        if (mark := self.next_offsets.get(f"{origin.topic_id}:{origin.partition}", first)) >= first:
            return None
        self.expired += first - mark
        return Gap(topic, origin.partition, mark, first)

    def fresh(self, entry: Entry) -> list[Event]:
        """The entry's events that have not been seen. Moves the mark past them."""
        if (origin := entry.origin) is None:
            return entry.events
        mark = self.next_offset(origin.topic_id, origin.partition)
        self.next_offsets[f"{origin.topic_id}:{origin.partition}"] = max(mark, origin.next_offset)
        return [event for event in entry.events if event.offset is None or event.offset >= mark]


@cache
def fingerprint() -> str:
    """Names this engine's analyser, tables and model."""
    from starsieve.filtering.engine import Filter

    return Filter().fingerprint


def erasure(doc_id: str) -> Erased:
    """Raises InvalidInput for an id that no document can have: in the journal it could not be read back."""
    return parse({"doc_id": doc_id}, Erased)


def profile_of(event: Event) -> str | None:
    """The one profile that an event is addressed to, if there is one."""
    match event:
        case ProfilePut(profile):
            return profile.id
        case ProfileDeleted(profile_id) | ProfileImported(profile_id) | Judged(Feedback(profile_id)):
            return profile_id
    return None


def cause_of(error: Exception, where: str = "") -> str:
    expected = isinstance(error, StarsieveError) and not where
    return (str(error) if expected else f"starsieve failed on this record{where}: {error!r}")[:CAUSE_CHARACTERS]


def set_aside(event: Event, error: Exception, where: str = "") -> Rejected:
    """For an event that has raised. Its record is made again from it, so that it can be replayed."""
    key = (profile_of(event) or "").encode() or None
    match event:
        case Arrived(page):
            value = msgspec.json.encode(msgspec.structs.replace(page, source=None, links=None))
            original = Original("document", value, None, event.trace or [], page.source, doc_id=str(page.id))
        case Judged():
            original = event.original
        case ProfilePut(profile):
            original = Original("profile", msgspec.json.encode(profile), key)
        case _:
            original = Original(
                "profile" if key else "document", repr(event)[:CAUSE_CHARACTERS].encode(), key, truncated=True
            )
    return Rejected(cause_of(error, where), original, offset=event.offset)


def pack(value: object, compress: bool = False) -> bytes:
    """An entry, or any other stored shape, as a version byte and MessagePack."""
    plain = msgspec.msgpack.encode(value)
    return COMPRESSED + zstandard.compress(plain, level=1) if compress else PLAIN + plain


def unpack(packed: bytes, shape: type[Stored]) -> Stored:
    version, body = packed[:1], memoryview(packed)[1:]
    if version not in (PLAIN, COMPRESSED):
        raise UnreadableState(f"a stored {shape.__name__} has format {version.hex()}; upgrade starsieve to read it")
    try:
        return msgspec.msgpack.decode(body if version == PLAIN else zstandard.decompress(body), type=shape)
    except (msgspec.DecodeError, zstandard.ZstdError) as error:
        raise UnreadableState(f"a stored {shape.__name__} is damaged: {error}") from None


def packed_entries(time: float, events: Sequence[Event], origin: Origin | None = None) -> Iterator[bytes]:
    """Analyses the documents, and gives entries of ENTRY_BYTES at most, or of one larger event.

    With an origin, the events have offsets.
    """
    run: list[msgspec.Raw] = []
    size, shared = 0, {"time": time, "fingerprint": fingerprint()}
    for start in range(0, len(events), ANALYSED_AT_ONCE):
        for event in _analysed(events[start : start + ANALYSED_AT_ONCE]):
            encoded = msgspec.msgpack.encode(event)
            if run and size + len(encoded) > ENTRY_BYTES:
                reached = origin and msgspec.structs.replace(origin, next_offset=event.offset)
                yield pack(shared | {"events": run, "origin": reached}, compress=True)
                run, size = [], 0
            run.append(msgspec.Raw(encoded))
            size += len(encoded)
    yield pack(shared | {"events": run, "origin": origin}, compress=True)


def analyse_together(events: Sequence[Event]) -> None:
    """Ahead of `packed_entries`, for several small entries: a call of the analyser costs as much as three documents."""
    if len(events) <= ANALYSED_AT_ONCE:
        _analysed(events)


def _analysed(events: Sequence[Event]) -> Sequence[Event]:
    """A document that the analyser fails on is set aside here, where that costs the deciders nothing."""
    from starsieve.text import analysis

    documents = [event for event in events if type(event) is Arrived and event.analysis is None]
    try:
        analyses = analysis.analyse([document.page for document in documents]) if documents else []
    except Exception as error:
        return [set_aside(events[0], error)] if len(events) == 1 else [_analysed([event])[0] for event in events]
    for document, found in zip(documents, analyses, strict=True):
        document.analysis = found
    return events
