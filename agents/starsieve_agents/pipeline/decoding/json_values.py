"""JSON, with the cause in plain words if it is not."""

import codecs
from typing import Any

import orjson

from starsieve.errors import InvalidInput
from starsieve.messages import limits

REGISTRY_FRAME = 5  # a zero byte and the schema's id
RECORD_NESTING = 1024  # orjson's limit


def is_framed(value: bytes) -> bool:
    """Whether it begins as a schema registry's serialisers begin a record."""
    return value[:1] == b"\0" and len(value) >= REGISTRY_FRAME


def check_size(value: bytes) -> None:
    if len(value) > limits.RECORD_BYTES:
        raise InvalidInput(f"the record takes {len(value):,} bytes; the limit is {limits.RECORD_BYTES:,}")


def decode(value: bytes) -> Any:
    """JSON, with or without a schema registry's frame. Raises InvalidInput with the cause."""
    check_size(value)
    framed = is_framed(value)
    try:
        return orjson.loads(value[REGISTRY_FRAME:] if framed else value.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        if framed:
            raise InvalidInput("the record looks like Avro or Protobuf: give --schema-registry to read it") from None
        if value.startswith((b"Obj\x01", b"\xc3\x01")):
            raise InvalidInput("the record looks like Avro without a schema registry's frame") from None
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
