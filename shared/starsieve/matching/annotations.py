"""What a decision says beside its verdict: the terms that counted, the star, and the story that it repeats."""

import numpy as np

from starsieve.kernels.compiled import Floats, Hashes, Ints, Record, Records, step
from starsieve.matching import graph
from starsieve.matching.layout import QUERY_CLOSENESS, WHY_TERMS
from starsieve.matching.pool import NO_SLOT, Slots
from starsieve.matching.similarity import Focus, place_of
from starsieve.matching.words import Words, gather_words
from starsieve.profiles.facts import DELIVERIES
from starsieve.stars.repair import NO_CENTRE, dominant_centre, has
from starsieve.stream.vectors import Vectors, closeness, entries_of
from starsieve.text.records import URL
from starsieve.text.signatures import are_duplicates, may_be_duplicates

CLOSEST_WORDS = 3
CLOSE = 0.25  # words are hardly ever this close by chance


@step
def _offer(terms: Records, source: int, strength: float, strengths: Floats, chosen: Ints) -> None:
    """Keep the strongest terms in order, and of those that overlap in the text only the strongest."""
    term, at = terms[source], WHY_TERMS - 1
    if strength <= strengths[at] or term["kind"] == URL:
        return
    for i in range(WHY_TERMS):
        other = terms[max(chosen[i] - 1, 0)]
        if chosen[i] and -np.int32(term["length"]) < term["start"] - other["start"] < np.int32(other["length"]):
            at = min(at, i)
    if strength > strengths[at]:
        while at > 0 and strength > strengths[at - 1]:
            strengths[at], chosen[at] = strengths[at - 1], chosen[at - 1]
            at -= 1
        strengths[at], chosen[at] = strength, source + 1


@step
def explain(
    focus: Focus,
    vectors: Vectors,
    document: Record,
    words: Words,
    beliefs: Record,
    query: Records,
    strengths: Floats,
    chosen: Ints,
) -> None:
    """The terms that it shares with the query or, if there are none, its words that lie closest to the query."""
    terms, sources = vectors.terms, entries_of(document, vectors.sources)
    strengths[:], chosen[:] = 0, 0
    for i in range(len(query)):
        place = place_of(focus, query[i]["term"])
        if place:
            _offer(terms, sources[place - 1], focus.weights[place] * query[i]["weight"], strengths, chosen)
    if chosen[0] == 0:
        gather_words(vectors, document, words)
        for i in range(1, words.places[0] + 1):
            close = closeness(words.vectors[i], beliefs["directions"][QUERY_CLOSENESS])
            _offer(terms, sources[words.places[i] - 1], close, strengths, chosen)
        for i in range(1, WHY_TERMS):
            chosen[i] *= i < CLOSEST_WORDS and strengths[i] > CLOSE


@step
def place_in_cover(cover: Record, vertices: Records, vertex: int, neighbours: Hashes, outcome: Record) -> None:
    """For a document that has not joined (ABSENT), the star that it lies closest to. NO_SLOT is the document itself."""
    centre = dominant_centre(neighbours, cover["degrees"], cover["centres"])
    if vertex != graph.ABSENT and has(cover["centres"], vertex):
        centre = vertex
    outcome["is_centre"] = centre in (vertex, NO_CENTRE)
    if centre == NO_CENTRE:
        outcome["centre"], outcome["star_size"], outcome["novel"] = NO_SLOT, 1, True
    else:
        outcome["centre"], outcome["star_size"] = vertices[centre]["slot"], cover["degrees"][centre] + 1
        outcome["novel"] = not graph.star_was_delivered(cover, vertices, centre)


@step
def original_of(pool: Slots, document: Record, log: Records, deliveries: int) -> int:
    """The revision of the first delivery of the story that the document repeats, or 0."""
    brief, at = document["brief"], deliveries % DELIVERIES
    for _ in range(min(deliveries, DELIVERIES) if document["size"] else 0):
        at = at - 1 if at else DELIVERIES - 1
        earlier = log[at]
        if may_be_duplicates(brief, earlier["brief"]) and earlier["slot"] != NO_SLOT:  # noqa: SIM102 (the quick test first)
            if are_duplicates(document, pool.documents[earlier["slot"]]):
                return earlier["original"]  # type: ignore[no-any-return]
    return 0
