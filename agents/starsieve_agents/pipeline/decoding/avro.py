"""Avro records as plain values."""

from base64 import b64encode
from collections.abc import Mapping
from decimal import Decimal
from io import BytesIO
from typing import Any

import orjson
from fastavro import parse_schema, schemaless_reader

from starsieve.errors import InvalidInput


class AvroReader:
    """Times come as ISO 8601, decimals as numbers, and bytes in Base64."""

    def __init__(self, schema_id: object, text: str, references: Mapping[str, str]) -> None:
        self._id = schema_id
        named: dict[str, Any] = {}
        try:
            for each in (*references.values(), text):
                self._schema = parse_schema(orjson.loads(each), named)
        except Exception as error:  # fastavro has no base class for its errors
            raise InvalidInput(f"schema {schema_id} is not valid Avro: {error}") from None

    def __call__(self, data: bytes) -> Any:
        stream = BytesIO(data)
        try:
            value = orjson.loads(orjson.dumps(schemaless_reader(stream, self._schema), default=_plain))
        except Exception as error:
            raise InvalidInput(f"the record does not fit its Avro schema {self._id}: {error!r}") from None
        if stream.read(1):
            raise InvalidInput(f"the record goes on past the end of its Avro schema {self._id}")
        return value


def _plain(value: Decimal | bytes) -> float | str:
    return float(value) if isinstance(value, Decimal) else b64encode(value).decode()
