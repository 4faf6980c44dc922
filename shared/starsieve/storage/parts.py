"""State as named parts of bytes. Each is a byte for the format, a checksum, and MessagePack."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import msgpack

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Records

FORMAT = 2
Parts = dict[str, bytes]
ChangedParts = dict[str, bytes | None]
Shape = TypeVar("Shape")


@dataclass
class Changes:
    """A part that is None was deleted, and a profile that is None was deleted with all its parts."""

    common: ChangedParts = field(default_factory=dict)
    profiles: dict[str, ChangedParts | None] = field(default_factory=dict)
    dropped: dict[str, list[str]] = field(default_factory=dict)  # the parts that each deleted profile had

    def merge(self, later: "Changes") -> "Changes":
        """Take in later changes, so that writing these alone has the effect of writing both."""
        self.common |= later.common
        for profile_id, parts in later.profiles.items():
            earlier = self.profiles.get(profile_id) or dict.fromkeys(self.dropped.pop(profile_id, ()))
            if parts is None:
                self.profiles[profile_id] = None
                self.dropped[profile_id] = [*earlier, *later.dropped.get(profile_id, ())]
            else:
                self.profiles[profile_id] = earlier | parts
        return self


def pack(value: object) -> bytes:
    body = msgpack.encode(value)
    return bytes([FORMAT]) + zlib.crc32(body).to_bytes(4) + body


def unpack(parts: Mapping[str, bytes], name: str, shape: type[Shape]) -> Shape:
    if name not in parts:
        raise UnreadableState(f"the stored state lacks its part {name!r}")
    part = memoryview(parts[name])
    if len(part) and part[0] > FORMAT:
        raise UnreadableState(f"the part {name!r} has format {part[0]}; this version of starsieve reads {FORMAT}")
    if len(part) <= 5 or zlib.crc32(part[5:]) != int.from_bytes(part[1:5]):
        raise UnreadableState(f"the stored part {name!r} is damaged")
    try:
        return msgpack.decode(part[5:], type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UnreadableState(f"the stored part {name!r} is damaged: {error}") from None


def format_of(parts: Mapping[str, bytes], name: str) -> int:
    return parts[name][0] if parts.get(name) else FORMAT


def inflated(data: bytes, size: int) -> bytes:
    """Compressed bytes whose size is known."""
    try:
        whole = zlib.decompressobj().decompress(data, size + 1)
    except zlib.error as error:
        raise UnreadableState(f"a stored part is damaged: {error}") from None
    if len(whole) != size:
        raise UnreadableState("a stored part is damaged: it has the wrong size")
    return whole


def from_json(parts: Mapping[str, bytes], name: str, shape: type[Shape]) -> Shape:
    """Some parts hold JSON, which is what `meta` is known to fit."""
    try:
        return msgspec.json.decode(unpack(parts, name, bytes), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UnreadableState(f"the stored part {name!r} is damaged: {error}") from None


def rows_from(data: bytes, dtype: np.dtype[Any]) -> Records:
    if len(data) % dtype.itemsize:
        raise UnreadableState("a stored part is damaged: it does not hold whole rows")
    return np.frombuffer(bytearray(data), dtype)
