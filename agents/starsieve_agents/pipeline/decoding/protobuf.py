"""Protobuf records as plain values. Not every registry hands out compiled schemas, so protoc compiles them here."""

import subprocess
import sys
from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastavro import schemaless_reader
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message, message_factory
from google.type import date_pb2

from starsieve.errors import InvalidInput

MAIN = "starsieve-record.proto"
# What registries treat as built in, besides what protoc brings: confluent/ and google/type/.
BUILT_IN = (Path(__file__).with_name("protos"), Path(date_pb2.__file__).parents[2])


class ProtobufReader:
    """Fields keep the names of the schema. An empty string is an absent one, as it is on the wire."""

    def __init__(self, schema_id: object, text: str, references: Mapping[str, str]) -> None:
        self._id, self._pool = schema_id, descriptor_pool.DescriptorPool()
        try:
            for file in _compiled({**references, MAIN: text}).file:
                self._pool.Add(file)
        except (ValueError, TypeError, message.Error) as error:
            raise InvalidInput(f"schema {schema_id} is not valid Protobuf: {error}") from None
        self._file = file

    def __call__(self, data: bytes) -> Any:
        stream = BytesIO(data)
        try:
            fields = json_format.MessageToDict(
                self._message_class(stream).FromString(stream.read()),
                always_print_fields_with_no_presence=True,  # `false` and 0 are not sent either
                preserving_proto_field_name=True,
                unquote_int64_if_possible=True,
                descriptor_pool=self._pool,
            )
        except (EOFError, LookupError, ValueError, TypeError, message.Error, json_format.Error) as error:
            raise InvalidInput(f"the record does not fit its Protobuf schema {self._id}: {error!r}") from None
        return _without_empty_text(fields)

    def _message_class(self, stream: BytesIO) -> Any:
        """The data begins with the path to its message among those of the file, in numbers written as Avro's are."""

        def number() -> Any:
            return schemaless_reader(stream, "long")

        choices, names = self._file.message_type, [self._file.package]
        for index in (number() for _ in range(steps)) if (steps := number()) else [0]:
            names.append(choices[index].name)
            choices = choices[index].nested_type
        return message_factory.GetMessageClass(self._pool.FindMessageTypeByName(".".join(filter(None, names))))


def _compiled(sources: Mapping[str, str]) -> descriptor_pb2.FileDescriptorSet:
    """MAIN comes last, after all that it imports."""
    with TemporaryDirectory() as scratch:
        ready = descriptor_pb2.FileDescriptorSet()
        for name, text in sources.items():
            if ";" not in text and "{" not in text:  # a compiled file in Base64, as some clients register it
                ready.file.add().MergeFromString(b64decode(text))
                ready.file[-1].name = name
                continue
            if not (path := Path(scratch, "sources", name).resolve()).is_relative_to(Path(scratch).resolve()):
                raise ValueError(f"it imports {name!r}, which is not a relative path")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        Path(scratch, "ready").write_bytes(ready.SerializeToString())
        places = [f"--proto_path={place}" for place in ("sources", *BUILT_IN)]
        command = [sys.executable, "-m", "grpc_tools.protoc", *places, "--descriptor_set_in=ready", "--include_imports"]
        result = subprocess.run([*command, "--descriptor_set_out=out", MAIN], cwd=scratch, capture_output=True)
        if result.returncode:
            raise ValueError(result.stderr.decode(errors="replace").strip())
        return descriptor_pb2.FileDescriptorSet.FromString(Path(scratch, "out").read_bytes())


def _without_empty_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_empty_text(each) for name, each in value.items() if each != ""}
    return list(map(_without_empty_text, value)) if isinstance(value, list) else value
