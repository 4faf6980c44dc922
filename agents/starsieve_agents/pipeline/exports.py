"""The export file: profiles with all that they have learned, as gzipped JSON Lines under a versioned header."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import IO

import msgspec
from msgspec import Struct

from starsieve.errors import InvalidInput, UnknownProfile
from starsieve.filtering.engine import Filter
from starsieve.messages import Profile
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.journal import ProfileImported, cause_of
from starsieve_agents.pipeline.questions import GetParts

FORMAT = "starsieve-export"
VERSION = 1
LINE_BYTES = 256 * 2**20
BATCH_BYTES = 4 * 2**20
GZIP = 16 + zlib.MAX_WBITS


class Header(Struct):
    format: str
    version: int


class Exported(Struct):
    id: str
    parts: dict[str, bytes]


class ExportWriter:
    """Gives the file in pieces. The last holds gzip's checksum, so readers notice a file that was cut short."""

    def __init__(self) -> None:
        # Vectors hardly repeat: searching for matches takes three times as long, and saves 5%.
        self._compressor = zlib.compressobj(level=1, wbits=GZIP, strategy=zlib.Z_RLE)

    def start(self) -> bytes:
        return self._line(Header(FORMAT, VERSION))

    def profile(self, profile_id: str, parts: dict[str, bytes]) -> bytes:
        return self._line(Exported(profile_id, parts))

    def end(self) -> bytes:
        return self._compressor.flush()

    def _line(self, value: Struct) -> bytes:
        return self._compressor.compress(msgspec.json.encode(value) + b"\n")


def read_export(file: IO[bytes]) -> Iterator[Exported]:
    """From the start of the file. Raises InvalidInput, perhaps only after the last profile."""
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as text:
            lines = iter(partial(text.readline, LINE_BYTES), b"")
            header = msgspec.json.decode(next(lines, b""), type=Header)
            if header.format != FORMAT:
                raise InvalidInput(f"this is not a starsieve export, but {header.format!r}")
            if header.version > VERSION:
                raise InvalidInput(f"the export has format {header.version}; upgrade starsieve to read it")
            for line in lines:
                yield msgspec.json.decode(line, type=Exported)
    except EOFError:
        raise InvalidInput("the export is cut short") from None
    except (gzip.BadGzipFile, zlib.error, msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"this is not a starsieve export, or it is damaged: {error}") from None


async def export_profiles(backend: Backend, profile_ids: Iterable[str] | None = None) -> AsyncIterator[bytes]:
    """The named profiles, or with None all. An unknown name raises here, before anything is written."""
    known = {summary.id for summary in await backend.summaries()}
    chosen = known if profile_ids is None else set(profile_ids)
    check_known(chosen, known)

    async def pieces() -> AsyncIterator[bytes]:
        writer = ExportWriter()
        yield writer.start()
        for profile_id in sorted(chosen):
            if parts := await backend.ask(GetParts(profile_id)):
                yield await asyncio.to_thread(writer.profile, profile_id, parts)
        yield writer.end()

    return pieces()


def check_known(wanted: Iterable[str], known: set[str]) -> None:
    if unknown := set(wanted) - known:
        raise UnknownProfile(f"no profile has the id {min(unknown)!r}")


async def import_profiles(backend: Backend, file: IO[bytes]) -> int:
    """Add or replace every profile of the file, once all of it has proved readable. Returns their number."""
    definitions = await asyncio.to_thread(_try_all, file)
    profiles = read_export(file)
    while events := await asyncio.to_thread(_next_batch, profiles, definitions):
        await backend.submit(events)
    return len(definitions)


def _try_all(file: IO[bytes]) -> dict[str, Profile]:
    trial = Filter()
    return {profile.id: definition_of(profile, trial) for profile in read_export(file)}


def definition_of(profile: Exported, trial: Filter) -> Profile:
    """Raises InvalidInput unless a filter can adopt the profile."""
    try:
        adopted = trial.adopt(profile.parts)
    except Exception as error:
        raise InvalidInput(f"the profile {profile.id!r} cannot be read: {cause_of(error)}") from None
    if adopted != profile.id:
        raise InvalidInput(f"the export gives the state of {adopted!r} under the id {profile.id!r}")
    definition = trial.profile(adopted)
    trial.release(adopted)
    return definition


def _next_batch(profiles: Iterator[Exported], definitions: dict[str, Profile]) -> list[ProfileImported]:
    events, size = [], 0
    while size < BATCH_BYTES and (profile := next(profiles, None)):
        events.append(ProfileImported(profile.id, profile.parts, definitions[profile.id]))
        size += sum(map(len, profile.parts.values()))
    return events
