"""Reads the facts out of the parts of format 1, which stored the layout in memory. The layouts here never change."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Records
from starsieve.messages import DocumentId, Profile
from starsieve.profiles.definitions import ERASED_EXAMPLE, Definition
from starsieve.profiles.facts import (
    DELIVERED_CHARACTERS,
    DELIVERIES,
    JUDGED_CHARACTERS,
    JUDGEMENTS,
    Delivery,
    Drift,
    Excerpt,
    Judgement,
    Timeline,
    has_aged,
)
from starsieve.storage.fact_parts import Facts, Tally
from starsieve.storage.parts import Parts, from_json, inflated, pack, rows_from, unpack
from starsieve.storage.stream_parts import StreamHeader
from starsieve.stream.recent import LONG
from starsieve.stream.sheets import key_of, keys_of
from starsieve.stream.sightings import SIGHTING
from starsieve.text.pages import Page
from starsieve.text.signatures import HASHES

LEAF = 256
RECORD = np.dtype(
    {
        "names": ["described", "candidates", "deliveries", "outdated"],
        "formats": 4 * ["<i8"],
        "offsets": [48, 80, 88, 96],
        "itemsize": 3712,
    }
)
OLD_SIGHTING = np.dtype([("key", "<i8"), ("content", "<i8"), ("revision", "<i8")])
ENTRY = np.dtype([("term", "<u4"), ("weight", "<f4"), ("count", "u1")])
DELIVERY = np.dtype(
    [("stamp", "<i8"), ("key", "<i8"), ("brief", "<u8"), ("original", "<i8"), ("score", "<f4"), ("rest", "V12")]
)
JUDGEMENT = np.dtype(
    [
        *(
            ("stamp", "<i8"),
            ("key", "<i8"),
            ("through", "<i8"),
            ("position", "<i8"),
            ("score", "<f4"),
            ("level", "<f4"),
        ),
        *(("judged", "i1"), ("delivered", "?"), ("turns", "?")),
    ]
)


class OldState(msgspec.Struct):
    record: bytes
    examples: bytes
    judgements: int


class OldDocument(msgspec.Struct, array_like=True):
    id: DocumentId
    title: str
    record: bytes  # it ends with the signature
    entries: bytes


def common_parts(parts: Mapping[str, bytes]) -> Parts:
    """The same facts in today's format, without statistics."""
    upgraded = {
        "stream": pack(unpack(parts, "stream", StreamHeader)),
        "sample": pack(unpack(parts, "sample", list[Page])),
    }
    for name in parts:
        if name.startswith("recent/"):
            pages = from_json(parts, name, list[Page | None])
            upgraded[name] = pack(msgspec.json.encode([page and (page, len(page.text) < LONG) for page in pages]))
        elif name.startswith("seen/"):
            old = rows_from(unpack(parts, name, bytes), OLD_SIGHTING)
            rows = np.zeros(len(old), SIGHTING)
            rows[["key", "content", "revision"]] = old
            upgraded[name] = pack(rows.tobytes())
    return upgraded


class OldProfile:
    """`texts` has the pages that the stream still holds, by key. Given a `profile`, lost parts are passed over."""

    def __init__(self, parts: Mapping[str, bytes], texts: Mapping[int, Page], profile: Profile | None = None) -> None:
        self._parts, self._texts = parts, texts
        self._losses: tuple[type[Exception], ...] = (UnreadableState,) if profile else ()
        self._profile = profile or from_json(parts, "spec", Profile)

    def facts(self) -> Facts:
        state, record = OldState(b"", b"", JUDGEMENTS), np.zeros(1, RECORD)[0]
        with suppress(*self._losses):
            state = unpack(self._parts, "state", OldState)
            record = rows_from(inflated(state.record, RECORD.itemsize), RECORD)[0]
        if (
            min(record["candidates"], record["deliveries"], record["outdated"]) < 0
            or not 0 <= state.judgements <= JUDGEMENTS
        ):
            raise UnreadableState(f"the stored state of profile {self._profile.id!r} is damaged")
        count = int(record["deliveries"])
        log = self._rows("log", min(count, DELIVERIES), DELIVERY)
        deliveries = [self._delivery(row, has_aged(place, count)) for place, row in enumerate(log)]
        rows = self._rows("judgements", state.judgements, JUDGEMENT)
        documents = [self._document(row, JUDGED_CHARACTERS) for row in rows]
        names = {key_of(found[0].id): str(found[0].id) for found in documents if found}
        judgements = [
            Judgement(
                serial,
                found[0],
                bool(row["judged"] > 0),
                int(row["position"]),
                _probability(row["score"]) if row["delivered"] else None,
                through=names.get(int(row["through"])),
            )
            for serial, (row, found) in enumerate(zip(rows, documents, strict=True), 1)
            if found
        ]
        timeline = self._timeline(rows, record, rows_from(state.examples, JUDGEMENT))
        return Facts(
            self._definition(),
            Tally(timeline, int(record["candidates"]), count, count, len(judgements)),
            judgements,
            deliveries,
        )

    def _definition(self) -> Profile:
        """An erasure could take the only example."""
        profile = self._profile
        return (
            profile
            if profile.keywords or profile.examples or profile.always or profile.query
            else replace(profile, examples=[ERASED_EXAMPLE])
        )

    def _timeline(self, rows: Records, record: Any, examples: Records) -> Timeline:
        timeline = Timeline(len(rows) + 1)
        if len(turns := np.flatnonzero(rows["turns"])):
            era, since = int(turns[-1]) + 1, rows["position"][turns[-1]]
            timeline.drifts, timeline.keywords = (
                [Drift(era, era, int(record["outdated"]))],
                era * bool(record["described"] >= since),
            )
            definition = Definition(self._profile, lenient=True)
            ids = [each.id for each in definition.examples + definition.counter_examples]
            later = np.isin(keys_of(ids), examples["key"][examples["position"] >= since])
            timeline.examples = {str(each): era for each, is_later in zip(ids, later, strict=True) if is_later}
        return timeline

    def _rows(self, name: str, count: int, dtype: np.dtype[Any]) -> Records:
        rows = np.zeros(count, dtype)
        for start in range(0, count, LEAF):
            with suppress(*self._losses):
                leaf = rows_from(unpack(self._parts, f"{name}/{start // LEAF}", bytes), dtype)
                if len(leaf) != len(rows[start : start + LEAF]) and not self._losses:
                    raise UnreadableState(f"the parts of profile {self._profile.id!r} do not belong together")
                rows[start : start + len(leaf)] = leaf[: count - start]
        return rows

    def _delivery(self, row: Any, is_aged: bool) -> Delivery | None:
        """Format 1 noted only the revision of a story's first delivery."""
        found, original = self._document(row, 0 if is_aged else DELIVERED_CHARACTERS), int(row["original"])
        return found and Delivery(found[0], original, original, _probability(row["score"]), found[1])

    def _document(self, row: Any, characters: int) -> tuple[Excerpt, bytes] | None:
        """With its signature, and without `characters` by its terms. None if it was erased, or is lost."""
        page = self._texts.get(int(row["key"]))
        with suppress(*self._losses):
            if row["stamp"]:
                old = unpack(self._parts, f"document/{int(row['stamp']) & 2**64 - 1:x}", OldDocument)
                entries = rows_from(old.entries, ENTRY)
                terms = [(term, count) for term, _, count in entries.tolist() if term and count]
                excerpt = (
                    replace(Excerpt.of(page, characters), id=old.id)
                    if characters and page and page.title.startswith(old.title)
                    else Excerpt(old.id, old.title, terms=terms)
                )
                return excerpt, old.record[-HASHES:].rjust(HASHES, b"\0")
        return (Excerpt.of(page, characters), bytes(HASHES)) if page and row["stamp"] else None


def _probability(score: Any) -> float:
    return float(np.nan_to_num(score).clip(0, 1))
