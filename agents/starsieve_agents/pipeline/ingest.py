"""Turns a raw record into a journal event. Whatever passes here can be applied; the rest is named and kept."""

from collections.abc import Callable, Iterable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import Feedback, Profile, ProfileId, limits, parse
from starsieve.messages.fields import document_fields, message_fields
from starsieve.text.pages import accept
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.pipeline.child import ChildProcess, capped
from starsieve_agents.pipeline.dead_letters import OVERSIZE_SAMPLE
from starsieve_agents.pipeline.decoding import Decoder, Record, as_text
from starsieve_agents.pipeline.journal import (
    Arrived,
    Event,
    Judged,
    Kind,
    Original,
    ProfileDeleted,
    ProfilePut,
    Rejected,
    cause_of,
)
from starsieve_agents.pipeline.mapping import FieldMapping

TRACE_HEADERS = frozenset({"traceparent", "tracestate", "b3"})
TRACE_BYTES = 512  # each is copied to every decision
INLINE_BYTES = 128 * 2**10  # a larger record is read in a child process, under the caps below
CAP_SECONDS = 10  # of processor time, and one more for each megabyte
CAP_MEMORY = 2 * 2**30

Result = TypeVar("Result")
_child = ChildProcess()


class Ingest:
    def __init__(
        self, mapping: FieldMapping | None = None, feedback_wait: float = 60.0, decoder: Decoder | None = None
    ) -> None:
        self.mapping = mapping or FieldMapping()
        self.feedback_wait = feedback_wait
        self.decoder = decoder or Decoder()

    def event(self, kind: Kind, record: Record) -> Event:
        """Never raises for bad input: that gives `Rejected`. Raises ServerError if it must be tried again later."""
        try:
            event = self.checked(kind, record)
        except InvalidInput as error:
            return self.rejection(kind, record, error)
        if record.source is not None:
            event.offset = record.source.offset
        return event

    def checked(self, kind: Kind, record: Record) -> Event:
        """Raises InvalidInput with the cause, whatever has gone wrong over the record."""
        try:
            return _under_caps(self._read, kind, record)
        except (InvalidInput, ServerError):
            raise
        except BrokenProcessPool:
            raise InvalidInput(
                f"reading the record took more than {_seconds(record)} s, or crashed its reader"
            ) from None
        except MemoryError:
            raise InvalidInput(f"reading the record takes more than {CAP_MEMORY // 2**30} GiB of memory") from None
        except Exception as error:
            raise InvalidInput(cause_of(error)) from error

    def rejection(self, kind: Kind, record: Record, error: Exception) -> Rejected:
        original, doc_id = _original(kind, record), None
        with suppress(Exception):
            doc_id = _under_caps(self._doc_id, kind, record)
        if doc_id is None and kind == "document":
            doc_id = as_text(record.key)
        if isinstance(doc_id, str | int) and len(str(doc_id)) <= limits.ID_CHARACTERS:
            original.doc_id = str(doc_id)
        return Rejected(cause_of(error), original, offset=record.source.offset if record.source else None)

    def _doc_id(self, kind: Kind, record: Record) -> Any:
        if kind == "document":
            return self.decoder.document(record, self.mapping).get("id")
        return self.decoder.message(record).get("doc_id")

    def _read(self, kind: Kind, record: Record) -> Event:
        if kind == "profile":
            return self._profile(record)
        if record.value is None:
            raise InvalidInput(f"the value is null, which has no meaning for a {kind} record")
        return self._document(record) if kind == "document" else self._feedback(record)

    def _document(self, record: Record) -> Arrived:
        fields, unread = document_fields(self.decoder.document(record, self.mapping))
        trace = [pair for pair in record.headers if pair[0] in TRACE_HEADERS and len(pair[1]) <= TRACE_BYTES]
        return Arrived(accept(fields, record.source), list(dict(trace).items()) or None, unread=unread or None)

    def _profile(self, record: Record) -> ProfilePut | ProfileDeleted:
        from starsieve.profiles.definitions import check_profile

        key = as_text(record.key)
        if record.value is None:
            if not key:
                raise InvalidInput("a null profile deletes the profile that its key names, but it has no key")
            return ProfileDeleted(parse({"id": key}, _Key).id)
        fields, unread = message_fields(self.decoder.message(record))
        profile = parse({"id": key, **fields} if key else fields, Profile)
        if key and key != profile.id:
            raise InvalidInput(f"the profile's id {profile.id!r} differs from its key {key!r}")
        return ProfilePut(check_profile(profile), record.sent, unread=unread or None)

    def _feedback(self, record: Record) -> Judged:
        fields, unread = message_fields(self.decoder.message(record))
        feedback = parse(fields, Feedback)
        page = accept(structs.replace(feedback.document, id=feedback.doc_id)) if feedback.document else None
        # Without a document it may have to wait, in memory and in every snapshot.
        original = _original("feedback", record, limits.RECORD_BYTES if page else OVERSIZE_SAMPLE)
        original.doc_id = str(feedback.doc_id)
        bare = structs.replace(feedback, document=None)
        return Judged(bare, page, original, self.feedback_wait, record.sent, unread=unread or None)


def _under_caps(read: Callable[[Kind, Record], Result], kind: Kind, record: Record) -> Result:
    if INLINE_BYTES < len(record.value or b"") <= limits.RECORD_BYTES:
        return cast(Result, _child.call(capped, _seconds(record), CAP_MEMORY, read, kind, record))
    return read(kind, record)


def _seconds(record: Record) -> int:
    return CAP_SECONDS + len(record.value or b"") // 2**20


def unread_in(events: Iterable[Event]) -> list[str]:
    return sorted({name for event in events if event.unread for name in event.unread})


class _Key(Struct):
    id: ProfileId


def _original(kind: Kind, record: Record, limit: int = limits.RECORD_BYTES) -> Original:
    if record.value is not None and len(record.value) > limit:
        return Original(kind, record.value[:OVERSIZE_SAMPLE], record.key, record.headers, record.source, truncated=True)
    return Original(kind, record.value, record.key, record.headers, record.source)
