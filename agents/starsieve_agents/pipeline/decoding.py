"""From a record's bytes and headers to plain values."""

import codecs
from typing import Any

import orjson
from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve.messages import Source, limits
from starsieve_agents.pipeline.journal import Headers
from starsieve_agents.pipeline.mapping import FieldMapping, payload

REGISTRY_FRAME = 5  # Schema Registry: a zero byte and the schema's id
RECORD_NESTING = 1024  # orjson's limit


class Record(Struct):
    value: bytes | None
    key: bytes | None = None
    headers: Headers = []
    source: Source | None = None
    sent: float | None = None  # epoch seconds


class Decoder:
    """Raises InvalidInput for a record that can never be read, and ServerError if it must be tried again later."""

    def document(self, record: Record, mapping: FieldMapping) -> dict[str, Any]:
        """A document's fields, as the mapping finds them."""
        return mapping.apply(decode(record.value or b""), _outside(record) if mapping else None)

    def message(self, record: Record) -> dict[str, Any]:
        """The fields of a profile or a judgement."""
        return payload(decode(record.value or b""))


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
    headers = {name: as_text(value) for name, value in record.headers}
    return {"@key": as_text(record.key), "@timestamp": record.sent, "@header": headers}


def as_text(value: bytes | None) -> str | None:
    # Escapes keep binary keys distinct from each other.
    return value.decode(errors="backslashreplace") if value else None
