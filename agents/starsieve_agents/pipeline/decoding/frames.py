"""Records that name their schema: by a frame before the data, or in a header."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from starsieve.errors import InvalidInput
from starsieve_agents.connections.schema_registry import RegistrySettings, fetch_schema
from starsieve_agents.pipeline.decoding.json_values import REGISTRY_FRAME, decode, is_framed

GUID_FRAME = 17  # the byte 1 and a UUID


def framed_reader(registry: RegistrySettings, data: bytes, header: bytes | None) -> Callable[[], Any] | None:
    """What reads the data, or None if it names no schema. Raises InvalidInput for a schema that is unknown."""
    data = (header or b"") + data
    if is_framed(data):
        return partial(_reader(registry, int.from_bytes(data[1:REGISTRY_FRAME])), data[REGISTRY_FRAME:])
    if header and header[0] == 1 and len(header) >= GUID_FRAME:
        return partial(_reader(registry, UUID(bytes=data[1:GUID_FRAME])), data[GUID_FRAME:])
    return None


@lru_cache(maxsize=1000)
def _reader(registry: RegistrySettings, schema_id: int | UUID) -> Callable[[bytes], Any]:
    """An id's schema never changes."""
    schema, references = fetch_schema(registry, schema_id)
    if schema.kind == "JSON":
        return decode
    if schema.kind == "AVRO":
        from starsieve_agents.pipeline.decoding.avro import AvroReader

        return AvroReader(schema_id, schema.text, references)
    if schema.kind == "PROTOBUF":
        from starsieve_agents.pipeline.decoding.protobuf import ProtobufReader

        return ProtobufReader(schema_id, schema.text, references)
    raise InvalidInput(f"schema {schema_id} is {schema.kind}; Avro, Protobuf and JSON Schema are read")
