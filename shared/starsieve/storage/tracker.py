"""The one owner of what a store holds: it gives out what has changed, and takes stored parts back in."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from starsieve.kernels.cache import digest_of_sources
from starsieve.kernels.collector import collector_paused
from starsieve.learning.trainer import Trainer
from starsieve.matching.matcher import Matcher
from starsieve.matching.table import Reader
from starsieve.storage import format_1
from starsieve.storage.derived_parts import DerivedParts
from starsieve.storage.fact_parts import Offer, fact_offers
from starsieve.storage.loader import Loader
from starsieve.storage.parts import ChangedParts, Changes, Parts, format_of
from starsieve.storage.stream_parts import StreamHeader, load_stream, stream_parts
from starsieve.text import analysis

STALE = -1  # the version of a stored part that this filter would not write as it is


class Tracker:
    def __init__(self, matcher: Matcher, trainer: Trainer) -> None:
        self._matcher, self._trainer, self._stream, self._table = matcher, trainer, matcher.stream, matcher.table
        self.stored: dict[str, dict[str, int]] = {}  # for each profile, the version of each part
        self._saved_at: int | None = None

    @cached_property
    def fingerprint(self) -> str:
        return f"{analysis.fingerprint()}-{digest_of_sources(Path(__file__))[:16]}-{self._matcher.model.digest()}"

    def changes(self) -> Changes:
        changes = Changes(dict(stream_parts(self._stream, self._header(), self._saved_at)))
        self._saved_at, self._stream.rewritten = self._stream.position, []
        for profile_id in self.stored.keys() - self._table.by_id.keys():
            changes.profiles[profile_id], changes.dropped[profile_id] = None, list(self.stored.pop(profile_id))
        derived = DerivedParts(self._matcher, self.fingerprint)
        for reader in self._table.at(np.flatnonzero(self._table.changed)):
            before, offers = self.stored.get(reader.definition.id, {}), list(self._offers(reader, derived))
            now = self.stored[reader.definition.id] = {name: version for name, version, _ in offers}
            parts: ChangedParts = dict.fromkeys(before.keys() - now.keys())
            if parts := parts | {name: encode() for name, version, encode in offers if before.get(name) != version}:
                changes.profiles[reader.definition.id] = parts
        self._table.changed[:] = False
        return changes

    def common_parts(self) -> Parts:
        return stream_parts(self._stream, self._header())

    def profile_parts(self, reader: Reader) -> Parts:
        return {
            name: encode() for name, _, encode in self._offers(reader, DerivedParts(self._matcher, self.fingerprint))
        }

    @collector_paused()
    def restore(self, common: Mapping[str, bytes], profiles: Mapping[str, Mapping[str, bytes]]) -> None:
        if common:
            current = format_1.common_parts(common) if format_of(common, "stream") == 1 else common
            self._saved_at = self._stream.position if load_stream(self._stream, current, self.fingerprint) else None
        loader = Loader(self._matcher, self._trainer, self.fingerprint)
        for parts in profiles.values():
            reader, is_exact = loader.resume(parts)
            versions = {name: version for name, version, _ in self._offers(reader, loader.derived)} if is_exact else {}
            self.stored[reader.definition.id] = {name: versions.get(name, STALE) for name in parts}
            self._table.changed[reader.row] = versions.keys() != parts.keys()

    def _offers(self, reader: Reader, derived: DerivedParts) -> Iterator[Offer]:
        yield from fact_offers(self._matcher, reader)
        yield from derived.offers(reader)

    def _header(self) -> StreamHeader:
        stream, by_information = self._stream, self._matcher.focus.by_information
        return StreamHeader(
            stream.position, stream.boundary, "information" if by_information else "cosine", self.fingerprint
        )
