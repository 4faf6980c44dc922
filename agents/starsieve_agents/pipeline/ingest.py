"""Turns a raw record into a journal event. Whatever passes here can be applied; the rest is named and kept."""

import codecs
from typing import Any

import orjson
from msgspec import Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import Feedback, Profile, ProfileId, Source, limits, parse
from starsieve.text.pages import accept
from starsieve_agents.pipeline.journal import (
    Arrived,
    Event,
    Headers,
    Judged,
    Kind,
    Original,
    ProfileDeleted,
    ProfilePut,
    Rejected,
)
from starsieve_agents.pipeline.mapping import FieldMapping, payload

TRACE_HEADERS = frozenset({"traceparent", "tracestate", "b3"})
TRACE_BYTES = 512  # each is copied to every decision
OVERSIZE_SAMPLE = 64 * 2**10  # what a dead letter keeps of a record past the limit
CAUSE_CHARACTERS = 500
REGISTRY_FRAME = 5  # Schema Registry: a zero byte and the schema's id
RECORD_NESTING = 1024  # orjson's limit


class Record(Struct):
    value: bytes | None
    key: bytes | None = None
    headers: Headers = []
    source: Source | None = None
    sent: float | None = None  # epoch seconds


class Ingest:
    def __init__(self, mapping: FieldMapping | None = None, feedback_wait: float = 60.0) -> None:
        self.mapping = mapping or FieldMapping()
        self.feedback_wait = feedback_wait

    def event(self, kind: Kind, record: Record) -> Event:
        """Never raises for bad input: that gives `Rejected`."""
        try:
            event = self.checked(kind, record)
        except InvalidInput as error:
            event = Rejected(str(error)[:CAUSE_CHARACTERS], _original(kind, record))
        if record.source is not None:
            event.offset = record.source.offset
        return event

    def checked(self, kind: Kind, record: Record) -> Event:
        """Raises InvalidInput with the cause."""
        if kind == "profile":
            return self._profile(record)
        if record.value is None:
            raise InvalidInput(f"the value is null, which has no meaning for a {kind} record")
        return self._document(record, record.value) if kind == "document" else self._feedback(record, record.value)

    def _document(self, record: Record, value: bytes) -> Arrived:
        fields = self.mapping.apply(decode(value), _outside(record) if self.mapping else None)
        trace = [pair for pair in record.headers if pair[0] in TRACE_HEADERS and len(pair[1]) <= TRACE_BYTES]
        return Arrived(accept(fields, record.source), list(dict(trace).items()) or None)

    def _profile(self, record: Record) -> ProfilePut | ProfileDeleted:
        from starsieve.filtering.profiles import check_profile

        key = _text(record.key)
        if record.value is None:
            if not key:
                raise InvalidInput("a null profile deletes the profile that its key names, but it has no key")
            return ProfileDeleted(parse({"id": key}, _Named).id)
        profile = parse({"id": key, **payload(decode(record.value))} if key else payload(decode(record.value)), Profile)
        if key and key != profile.id:
            raise InvalidInput(f"the profile's id {profile.id!r} differs from its key {key!r}")
        return ProfilePut(check_profile(profile), record.sent)

    def _feedback(self, record: Record, value: bytes) -> Judged:
        feedback = parse(payload(decode(value)), Feedback)
        page = accept(structs.replace(feedback.document, id=feedback.doc_id)) if feedback.document else None
        # Without a document it may have to wait, in memory and in every snapshot.
        original = _original("feedback", record, limits.RECORD_BYTES if page else OVERSIZE_SAMPLE)
        bare = structs.replace(feedback, document=None)
        return Judged(bare, page, original, self.feedback_wait, record.sent)


class _Named(Struct):
    id: ProfileId


def decode(value: bytes) -> Any:
    """JSON, with or without Schema Registry's frame. Raises InvalidInput with the cause."""
    if len(value) > limits.RECORD_BYTES:
        raise InvalidInput(f"the record takes {len(value):,} bytes; the limit is {limits.RECORD_BYTES:,}")
    framed = value[:1] == b"\0" and len(value) > REGISTRY_FRAME
    try:
        return orjson.loads(value[REGISTRY_FRAME:] if framed else value.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        if framed or value.startswith((b"Obj\x01", b"\xc3\x01")):
            raise InvalidInput("the record looks like Avro or Protobuf; only JSON is read") from None
        raise InvalidInput(_why_not_json(value, error)) from None


def _why_not_json(value: bytes, error: orjson.JSONDecodeError) -> str:
    try:
        value.decode()
    except UnicodeDecodeError as undecodable:
        return f"the record is not valid UTF-8 (byte {undecodable.start})"
    if error.doc.startswith(("NaN", "Infinity", "-Infinity"), error.pos) or error.doc.startswith("-Inf", error.pos - 1):
        return f"the record holds NaN or Infinity, which JSON cannot carry (character {error.pos})"
    if "depth" in error.msg or "recursion" in error.msg:
        return f"the record is nested more than {RECORD_NESTING:,} deep"
    return f"the record is not valid JSON: {error}"


def _outside(record: Record) -> dict[str, Any]:
    headers = {name: _text(value) for name, value in record.headers}
    return {"@key": _text(record.key), "@timestamp": record.sent, "@header": headers}


def _text(value: bytes | None) -> str | None:
    # Escapes keep binary keys distinct from each other.
    return value.decode(errors="backslashreplace") if value else None


def _original(kind: Kind, record: Record, limit: int = limits.RECORD_BYTES) -> Original:
    if record.value is not None and len(record.value) > limit:
        return Original(kind, record.value[:OVERSIZE_SAMPLE], record.key, record.headers, record.source, truncated=True)
    return Original(kind, record.value, record.key, record.headers, record.source)
