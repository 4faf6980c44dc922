"""A record as it came, and the fields in it."""

from contextlib import suppress
from typing import Any

from msgspec import Struct

from starsieve.errors import InvalidInput
from starsieve.messages import Source
from starsieve_agents.connections.schema_registry import RegistrySettings
from starsieve_agents.pipeline import cloudevents
from starsieve_agents.pipeline.decoding.frames import framed_reader
from starsieve_agents.pipeline.decoding.json_values import check_size, decode
from starsieve_agents.pipeline.journal import Headers
from starsieve_agents.pipeline.mapping import FieldMapping, payload


class Record(Struct):
    value: bytes | None
    key: bytes | None = None
    headers: Headers = []
    source: Source | None = None
    sent: float | None = None  # epoch seconds


class Decoder:
    """Raises InvalidInput for a record that can never be read, and ServerError if it must be tried again later.

    With a registry it may block for some seconds, when it first meets a schema.
    """

    def __init__(self, registry: RegistrySettings | None = None) -> None:
        self._registry = registry

    def document(self, record: Record, mapping: FieldMapping) -> dict[str, Any]:
        """A document's fields, as the mapping finds them."""
        return mapping.apply(self._value(record), self._outside(record, mapping) if mapping else None)

    def message(self, record: Record) -> dict[str, Any]:
        """The fields of a profile or a judgement."""
        return payload(self._value(record))

    def _key(self, record: Record) -> Any:
        """Text, or what its schema makes of it."""
        if self._registry and record.key:
            with suppress(InvalidInput):  # a binary number may begin as a frame does
                if read := framed_reader(self._registry, record.key, dict(record.headers).get("__key_schema_id")):
                    return read()
        return as_text(record.key)

    def _value(self, record: Record) -> Any:
        value = record.value or b""
        if not (record.headers or self._registry):
            return decode(value)
        check_size(value)
        headers = dict(record.headers)
        read = self._registry and framed_reader(self._registry, value, headers.get("__value_schema_id"))
        if event := cloudevents.attributes(headers):
            return event | {"data": read() if read else cloudevents.data_in(value, event.get("datacontenttype"))}
        return read() if read else decode(value)

    def _outside(self, record: Record, mapping: FieldMapping) -> dict[str, Any]:
        key = self._key(record) if any(path.startswith("@key") for path in mapping.paths.values()) else None
        headers = {name: cloudevents.header_text(name, as_text(value)) for name, value in record.headers}
        return {"@key": key, "@timestamp": record.sent, "@header": headers}


def as_text(value: bytes | None) -> str | None:
    # Escapes keep binary keys distinct from each other.
    return value.decode(errors="backslashreplace") if value else None
