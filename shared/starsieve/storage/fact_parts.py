"""A profile's facts as parts. They are checked like any message when they are read, and outlive every upgrade."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from starsieve.errors import UnreadableState
from starsieve.kernels.compiled import Records
from starsieve.matching.layout import DELIVERY
from starsieve.matching.matcher import Matcher
from starsieve.matching.pool import NO_SLOT
from starsieve.matching.table import Reader
from starsieve.messages import Profile
from starsieve.profiles.facts import DELIVERIES, JUDGEMENTS, LEAF, Count, Delivery, Judgement, Timeline, has_aged
from starsieve.storage.parts import from_json, pack, unpack
from starsieve.stream.sheets import keys_of
from starsieve.stream.vectors import ENTRY, VECTOR
from starsieve.text.signatures import HASHES

NO_ENTRIES = np.zeros(0, ENTRY)

# A part's name, a number that differs whenever its bytes do, and how to get them.
Offer = tuple[str, int, Callable[[], bytes]]


class Tally(Struct):
    timeline: Timeline
    candidates: Count
    deliveries: Count
    last_judged: Count  # the number of deliveries then
    judgements: Count


class Facts(NamedTuple):
    profile: Profile
    tally: Tally
    judgements: list[Judgement]  # oldest first
    deliveries: list[Delivery | None]  # a ring by the delivery's number; None for one that was erased


def offered(name: str, part: bytes) -> Offer:
    return name, hash(part), lambda: part


def fact_offers(matcher: Matcher, reader: Reader) -> Iterator[Offer]:
    activity, log, json = matcher.table.activity[reader.row], matcher.table.log(reader), reader.definition.json
    yield "definition", hash(json), partial(pack, json)
    counts = int(activity["candidates"]), int(activity["deliveries"]), int(activity["last_judged"])
    yield offered("tally", pack(Tally(reader.timeline, *counts, len(reader.judgements))))
    for judgement in reader.judgements.values():
        if "name" not in judgement.__dict__:
            judgement.__dict__["name"] = f"judgement/{blake2b(pack(judgement), digest_size=12).hexdigest()}"
        yield judgement.__dict__["name"], 0, partial(pack, judgement)
    marks = (log["revision"] ^ log["score"].view(np.int32) ^ log["original"] >> 1).tobytes()
    for start in range(0, len(log), LEAF):
        version = hash(marks[8 * start : 8 * (start + LEAF)]) ^ has_aged(start, counts[1])
        yield f"deliveries/{start // LEAF}", version, partial(_packed_deliveries, matcher, log, start, counts[1])


def read_facts(parts: Mapping[str, bytes]) -> Facts:
    """Raises UnreadableState."""
    profile, tally = from_json(parts, "definition", Profile), unpack(parts, "tally", Tally)
    judgements = []
    for name in parts:
        if name.startswith("judgement/"):
            judgements.append(unpack(parts, name, Judgement))
            judgements[-1].__dict__["name"] = name
    logged = min(tally.deliveries, DELIVERIES)
    leaves = (unpack(parts, f"deliveries/{leaf}", list[Delivery | None]) for leaf in range(-(-logged // LEAF)))
    deliveries = [delivery for leaf in leaves for delivery in leaf]
    if len(judgements) < tally.judgements:
        raise UnreadableState(
            f"the stored state lacks {tally.judgements - len(judgements)} of the judgements of {profile.id!r}"
        )
    if len(deliveries) != logged or not len(judgements) == tally.judgements <= JUDGEMENTS:
        raise UnreadableState(f"the parts of profile {profile.id!r} do not belong together")
    return Facts(profile, tally, sorted(judgements, key=lambda each: each.serial), deliveries)


class FactLoader:
    """Good for one restore: it holds a document once, however many profiles it was delivered to."""

    def __init__(self, matcher: Matcher) -> None:
        self._table, self._pool = matcher.table, matcher.pool
        self._slots: dict[tuple[object, ...], int] = {}

    def install(self, reader: Reader, facts: Facts) -> None:
        activity, tally = self._table.activity[reader.row], facts.tally
        reader.timeline, reader.judgements = tally.timeline, {str(each.document.id): each for each in facts.judgements}
        activity["candidates"], activity["deliveries"] = tally.candidates, tally.deliveries
        activity["last_judged"] = tally.last_judged
        log = np.zeros(len(facts.deliveries), DELIVERY)
        log["slot"] = NO_SLOT
        if kept := [(at, each) for at, each in enumerate(facts.deliveries) if each]:
            rows = [(0, 0, each.revision, each.original, self._slot(each), each.score) for _, each in kept]
            found = np.array(rows, DELIVERY)
            for field in ("key", "brief"):
                found[field] = self._pool.slots.documents[field][found["slot"]]
            log[[at for at, _ in kept]] = found
        self._table.attach(reader, "log", log)

    def _slot(self, delivery: Delivery) -> int:
        document = delivery.document
        identity = (delivery.revision, document.id, document.title, document.text, document.url, delivery.signature)
        if identity not in self._slots:
            record, signature = np.zeros(1, VECTOR), np.frombuffer(delivery.signature, np.uint8, HASHES)
            record["key"], record["signature"] = keys_of([document.id]), signature
            record["brief"] = np.packbits(signature & 1, bitorder="little").view("<u8")
            self._slots[identity] = self._pool.put(document, record, NO_ENTRIES)
        return self._slots[identity]


def _packed_deliveries(matcher: Matcher, log: Records, start: int, deliveries: int) -> bytes:
    excerpts, signatures = matcher.pool.excerpts, matcher.pool.slots.documents["signature"]
    leaf: list[Delivery | None] = []
    for place, (_, _, revision, original, slot, score) in enumerate(log[start : start + LEAF].tolist(), start):
        if slot == NO_SLOT:
            leaf.append(None)
        else:
            excerpt = excerpts[slot].aged() if has_aged(place, deliveries) else excerpts[slot]
            leaf.append(Delivery(excerpt, revision, original, score, signatures[slot].tobytes()))
    return pack(leaf)
