"""The paper's two similarities, from one document in focus to any other."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import (
    Bytes,
    Floats,
    Longs,
    Record,
    Records,
    Terms,
    fetch_rows,
    kernel,
    routine,
    step,
)
from starsieve.matching.pool import Slots
from starsieve.stream.vectors import MAX_TERMS, entries_of, information_of

PLACE_BITS = 15
MULTIPLIER, SIZE, SERIAL = range(3)


class Focus(NamedTuple):
    """One document's terms in a table without collisions, so that a look-up never branches. Place 0 is empty."""

    places: Bytes
    terms: Terms
    weights: Floats
    informations: Floats
    state: Longs
    by_information: bool


def new_focus(by_information: bool) -> Focus:
    weights, informations = np.zeros((2, MAX_TERMS + 1), np.float32)
    places, terms = np.zeros(2**PLACE_BITS, np.uint8), np.zeros(MAX_TERMS + 1, np.uint32)
    return Focus(places, terms, weights, informations, np.array([0x9E3779B1, 0, 0]), by_information)


@step
def _place(term: int, multiplier: int) -> int:
    return np.uint32(term * np.uint32(multiplier)) >> np.uint32(32 - PLACE_BITS)  # type: ignore[return-value]


@step
def place_of(focus: Focus, term: int) -> int:
    """One more than the term's position in the document in focus, or 0."""
    place = focus.places[_place(term, focus.state[MULTIPLIER])]
    return place * (focus.terms[place] == term)  # type: ignore[no-any-return]


@routine
def focus_on(focus: Focus, document: Record, all_entries: Records) -> None:
    entries = entries_of(document, all_entries)
    collided = True
    while collided:
        for place in range(1, focus.state[SIZE] + 1):
            focus.places[_place(focus.terms[place], focus.state[MULTIPLIER])] = 0
        focus.state[MULTIPLIER] = (focus.state[MULTIPLIER] * 0x2C9277B5) & 0xFFFFFFFF
        focus.state[SIZE], collided = len(entries), False
        for i in range(len(entries)):
            at = _place(entries[i]["term"], focus.state[MULTIPLIER])
            collided |= focus.places[at] != 0 and focus.terms[focus.places[at]] != entries[i]["term"]
            focus.places[at], focus.terms[i + 1], focus.weights[i + 1] = i + 1, entries[i]["term"], entries[i]["weight"]
    if focus.by_information:
        for i in range(len(entries)):
            focus.informations[i + 1] = information_of(document, entries[i])
    focus.state[SERIAL] += 1


@step
def dot(focus: Focus, entries: Records) -> float:
    total = np.float32(0)
    for i in range(len(entries)):
        total += focus.weights[place_of(focus, entries[i]["term"])] * entries[i]["weight"]
    return total  # type: ignore[return-value]


@routine
def similarity_to(focus: Focus, own: Record, other: Record, all_entries: Records) -> float:
    """The cosine, or Aslam and Frost's measure: the information that two documents share, over all that they hold."""
    entries = entries_of(other, all_entries)
    if not focus.by_information:
        return dot(focus, entries)
    shared = 0.0
    for i in range(len(entries)):
        shared += min(focus.informations[place_of(focus, entries[i]["term"])], information_of(other, entries[i]))
    return 2 * shared / max(own["information"] + other["information"], 1e-9)


@step
def fetch_unmeasured(pool: Slots, focus: Focus, slot: int) -> None:
    if pool.measures[slot]["to"] != focus.state[SERIAL]:
        fetch_rows(pool.entries, pool.documents[slot]["start"], pool.documents[slot]["size"])


@step
def measure(pool: Slots, focus: Focus, own: Record, slot: int) -> float:
    """The similarity of a held document to the one in focus."""
    found = pool.measures[slot]
    if found["to"] != focus.state[SERIAL]:
        found["to"], found["similarity"] = (
            focus.state[SERIAL],
            similarity_to(focus, own, pool.documents[slot], pool.entries),
        )
    return found["similarity"]  # type: ignore[no-any-return]


@kernel
def similarities_among(focus: Focus, documents: Records, entries: Records, chosen: Longs, found: Floats) -> None:
    """Fills in the pairs (1, 0), (2, 0), (2, 1) and so on."""
    for later in range(1, len(chosen)):
        own = documents[chosen[later]]
        focus_on(focus, own, entries)
        for earlier in range(later):
            found[later * (later - 1) // 2 + earlier] = similarity_to(focus, own, documents[chosen[earlier]], entries)
