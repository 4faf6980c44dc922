"""The fixtures' files: MessagePack, compressed."""

import lzma
from pathlib import Path

from msgspec import msgpack

FOLDER = Path(__file__).with_name("v1")


def load(name):
    return msgpack.decode(lzma.decompress((FOLDER / f"{name}.msgpack.xz").read_bytes()))


def save(name, value):
    """A fixture is never replaced."""
    with (FOLDER / f"{name}.msgpack.xz").open("xb") as file:
        file.write(lzma.compress(msgpack.encode(value)))
