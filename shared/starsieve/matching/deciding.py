"""The kernel that takes each retrieved pair of document and profile through theta, scorer, policy and rules."""

from typing import NamedTuple

import numpy as np

from starsieve.kernels.compiled import (
    Flags,
    Floats,
    Hashes,
    Longs,
    Record,
    Records,
    fetch_bytes,
    fetch_rows,
    kernel,
    rows_at,
    step,
)
from starsieve.matching import annotations, features, graph, layout, policy, rules
from starsieve.matching.graph import ABSENT
from starsieve.matching.layout import BELIEFS, DELIVERED, DELIVERY, KEYWORD, RULE, TERM, VERTEX, VERTICES
from starsieve.matching.network import Inputs, Network, probability
from starsieve.matching.pool import NO_SLOT, Slots, hold
from starsieve.matching.similarity import Focus, dot, focus_on
from starsieve.matching.words import UNREAD, Words, gather_words
from starsieve.profiles.facts import DELIVERIES
from starsieve.stream.vectors import Vectors, entries_of

# What a run does, as a sum of these. Without SCORES the outcomes come with their verdicts, and without COMMITS nothing
# changes. SCORES_ALL scores also what lies below theta.
SCORES, COMMITS, EXPLORES, SCORES_ALL = 1, 2, 4, 8
SCORED_BYTES, BELIEFS_BYTES = BELIEFS.fields["verdicts"][1], BELIEFS.itemsize  # type: ignore[index]
TERM_BYTES, KEYWORD_BYTES = TERM.itemsize, KEYWORD.itemsize


class Profiles(NamedTuple):
    beliefs: Records
    activity: Records
    addresses: Records


class Arrivals(NamedTuple):
    """For each page of a batch."""

    revisions: Longs
    positions: Longs
    same_text: Flags
    slots: Longs  # in the pool, once a profile holds it


class Scratch(NamedTuple):
    bits: Hashes
    units: Floats
    features: Floats  # one row, or one for each pair to keep them all
    strengths: Floats
    words: Words


@step
def _fetch_ahead(pool: Slots, profiles: Profiles, outcomes: Records, number: int) -> None:
    """With many profiles, each is cold when its turn comes, and waiting for memory would be most of the work."""
    if number + 3 < len(outcomes):
        fetch_rows(profiles.addresses, outcomes[number + 3]["row"], 1)
        row = outcomes[number + 2]["row"]
        address = profiles.addresses[row]
        fetch_bytes(np.int64(profiles.activity.ctypes.data) + row * profiles.activity.strides[0], 64)
        fetch_bytes(address["vertices"], 128)
        fetch_bytes(address["keywords"], min(address["keywords_size"] * KEYWORD_BYTES, 1024))
        fetch_bytes(np.int64(profiles.beliefs.ctypes.data) + row * BELIEFS_BYTES, SCORED_BYTES)
        fetch_bytes(address["terms"], min(address["terms_size"] * TERM_BYTES, 2560))
        row = outcomes[number + 1]["row"]
        first = rows_at(profiles.addresses[row]["vertices"], min(profiles.activity[row]["vertex_count"], 4), VERTEX)
        for i in range(len(first)):  # the examples, if it has any
            if first[i]["judged"]:
                fetch_rows(pool.measures, first[i]["slot"], 1)
                fetch_rows(pool.documents, first[i]["slot"], 1)


@step
def _was_delivered(log: Records, key: int) -> bool:
    for i in range(len(log)):  # noqa: SIM110 (Numba has no generators here)
        if log[i]["key"] == key:
            return True
    return False


@step
def _log(activity: Record, log: Records, document: Record, slot: int, revision: int, outcome: Record) -> None:
    entry = log[activity["deliveries"] % DELIVERIES]
    entry["slot"], entry["key"], entry["brief"] = slot, document["key"], document["brief"]
    entry["score"], entry["revision"] = outcome["score"], revision
    entry["original"] = outcome["original"] if outcome["original"] else revision
    activity["deliveries"] += 1


@kernel
def decide(
    pool: Slots,
    focus: Focus,
    profiles: Profiles,
    inputs: Inputs,
    relevance: Network,
    vectors: Vectors,
    arrivals: Arrivals,
    scratch: Scratch,
    outcomes: Records,
    mode: int,
) -> None:
    """Fill in outcomes that name a page and a profile, in their order."""
    page = -1
    for number in range(len(outcomes)):
        outcome = outcomes[number]
        _fetch_ahead(pool, profiles, outcomes, number)
        document, row = vectors.documents[outcome["page"]], outcome["row"]
        if outcome["page"] != page:
            page = outcome["page"]
            focus_on(focus, document, vectors.entries)
            scratch.words.places[0] = UNREAD
        beliefs, activity, address = profiles.beliefs[row], profiles.activity[row], profiles.addresses[row]
        terms = rows_at(address["terms"], address["terms_size"], TERM)
        query, found = terms[: beliefs["query_size"]], scratch.features[min(number, len(scratch.features) - 1)]
        vertices = rows_at(address["vertices"], address["vertices_size"], VERTEX)
        log = rows_at(address["log"], address["log_size"], DELIVERY)

        outcome["emits_candidates"] = beliefs["emits_candidates"]

        # Theta.
        outcome["similarity"] = features.similarity_of(beliefs, document, dot(focus, query), found)
        passes = outcome["similarity"] >= beliefs["theta"] or outcome["watched"]
        passes = passes or (outcome["queried"] and beliefs["query_alone"]) or not mode & SCORES
        if not (passes or mode & SCORES_ALL):
            outcome["stage"] = layout.THETA
            continue
        if arrivals.same_text[page] and _was_delivered(log[: activity["deliveries"]], document["key"]):
            outcome["stage"] = layout.KNOWN_TEXT
            continue

        # Score.
        judged = vertices[: activity["vertex_count"] if beliefs["has_lessons"] else 0]
        like, verdict = features.of_lessons(pool, focus, document, judged, found)
        outcome["like"], has_neighbour = NO_SLOT if like == ABSENT else vertices[like]["slot"], False
        if mode & SCORES:
            keywords = rows_at(address["keywords"], address["keywords_size"], KEYWORD)
            if features.is_foreign(document, beliefs):
                gather_words(vectors, document, scratch.words)
            translated, has_neighbour = features.of_keywords(
                focus, vectors, scratch.words, document, beliefs, keywords, found
            )
            features.of_scores(focus, document, beliefs, terms[beliefs["query_size"] :], translated, found)
            features.of_verdicts(beliefs, activity, found)
            found[features.ASKED_FOR] = outcome["watched"] or (outcome["queried"] and beliefs["query_alone"])
            outcome["level"] = found[features.LEVEL]
            outcome["score"] = probability(inputs, relevance, beliefs["context"], found, scratch.units)

            # Select.
            policy.choose(beliefs, activity, arrivals.positions[page], mode & EXPLORES != 0, outcome)
            rules.overrule(beliefs, found, verdict, has_neighbour, outcome)
            if not passes:
                outcome["stage"] = layout.THETA
        commits, vertex = mode & COMMITS != 0 and passes, ABSENT
        joins = commits and (outcome["stage"] == DELIVERED or beliefs["keeps_candidates"])
        if commits:
            activity["candidates"] += 1
        if not (joins or (commits and beliefs["emits_candidates"])):
            continue

        # The star cover, which under the paper's rule has the last word.
        present = vertices[: activity["vertex_count"]]
        fetch_rows(activity["links"], 0, len(present) + 1)
        fetch_rows(activity["degrees"], 0, len(present) + 1)
        fetch_rows(log, 0, min(activity["deliveries"] + 1, 32))
        own = graph.find_neighbours(pool, focus, document, beliefs["sigma"], present, scratch.bits[0])
        if joins:
            if arrivals.slots[page] == NO_SLOT:
                arrivals.slots[page] = hold(pool, document, entries_of(document, vectors.entries))
            room = VERTICES if beliefs["keeps_candidates"] else layout.UNJUDGED_VERTICES
            vertex = graph.join(activity, vertices, arrivals.slots[page], document["key"], own, scratch.bits, room)
            if beliefs["by_stars"] and mode & SCORES:
                relevant, outcome["score"] = graph.vote(activity, vertices, vertex, beliefs["favours_recall"])
                outcome["stage"], outcome["reason"] = DELIVERED if relevant else RULE, layout.BY_SCORE
                rules.overrule(beliefs, found, verdict, has_neighbour, outcome)
            joined = vertices[vertex]
            joined["score"], joined["tag"], joined["decided"] = outcome["score"], outcome["stage"] == DELIVERED, True

        # Annotate.
        annotations.place_in_cover(activity, vertices, vertex, scratch.bits[0], outcome)
        annotations.explain(
            focus, vectors, document, scratch.words, beliefs, query, scratch.strengths, outcome["terms"]
        )
        if joins and outcome["stage"] == DELIVERED:
            outcome["original"] = annotations.original_of(pool, document, log, activity["deliveries"])
            outcome["novel"] &= outcome["original"] == 0
            _log(activity, log, document, arrivals.slots[page], arrivals.revisions[page], outcome)
            vertices[vertex]["delivered"] = True
            activity["last_delivery"] = max(activity["last_delivery"], arrivals.positions[page])
