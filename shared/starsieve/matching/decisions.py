"""Outcomes as Decision messages. Only what is emitted becomes a Python object."""

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, concat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starsieve.kernels.compiled import Longs, Records, Terms, kernel
from starsieve.matching.layout import DELIVERED, RULE, WHY_TERMS
from starsieve.matching.matcher import Batch, Matcher
from starsieve.matching.pool import NO_SLOT
from starsieve.messages import Decision, Star, Why
from starsieve.stream.recent import TITLE_CHARACTERS
from starsieve.stream.sheets import Sheet

SNIPPET_CHARACTERS = 240
LEAD_IN = 80  # characters before the term that a snippet is cut around
MATCH_CHARACTERS = 2000
WORD_CHARACTERS = 20  # how far a snippet's edge moves to find a space
SPACE = ord(" ")
LOW_HALF = 2**32 - 1
ROLES = np.array(["satellite", "center"], object)
REASONS = np.array(["score", "query", "always", "exploring", None], object)


def decisions_of(
    matcher: Matcher, batch: Batch, sheet: Sheet, outcomes: Records, backfill: bool = False
) -> list[Decision]:
    """In the order of the pages, then of the profiles' ids."""
    table, stages = matcher.table, outcomes["stage"]
    chosen = np.flatnonzero((stages == DELIVERED) | ((stages >= RULE) & outcomes["emits_candidates"]))
    if not len(chosen):
        return []
    order = outcomes["page"][chosen].astype(np.int64) << 32 | table.ranks[outcomes["row"][chosen]]
    emitted = outcomes.take(chosen[order.argsort()])
    delivered = emitted["stage"] == DELIVERED

    # Column by column, and by `map`: a Python loop over the decisions would cost as much as deciding them.
    chosen_pages, page_numbers = np.unique(emitted["page"], return_inverse=True)
    pages = [batch.pages[i] for i in chosen_pages.tolist()]
    fields = np.empty((8, len(pages)), object)
    fields[0] = _hexadecimal(batch.revisions[chosen_pages])
    fields[1] = [code.decode() or None for code in batch.analyses.documents["language"][chosen_pages].tolist()]
    fields[2] = [page.title[:TITLE_CHARACTERS] or None for page in pages]
    for row, name in enumerate(("id", "url", "time", "meta", "source"), 3):
        fields[row] = _objects(list(map(attrgetter(name), pages)))
    revisions, languages, titles, doc_ids, *copied = fields[:, page_numbers].tolist()

    terms, matches, snippets = _quotations(batch, sheet, emitted)
    whys = map(Why, terms, matcher.pool.ids[emitted["like"]].tolist(), matches)
    centres = np.where(emitted["centre"] == NO_SLOT, fields[3, page_numbers], matcher.pool.ids[emitted["centre"]])
    stars = map(Star, centres.tolist(), emitted["star_size"].tolist(), ROLES[emitted["is_centre"] * 1].tolist())
    profile_ids, prefixes = table.names[emitted["row"]].T.tolist()
    originals: list[str | None] = [None] * len(emitted)
    repeats = np.flatnonzero(emitted["original"])
    for i, original in zip(repeats.tolist(), _hexadecimal(emitted["original"][repeats]), strict=True):
        originals[i] = prefixes[i] + original
    verdicts = (
        delivered.tolist(),
        emitted["score"].astype(float).round(4).tolist(),
        emitted["novel"].tolist(),
        originals,
    )
    columns = (
        map(concat, prefixes, revisions),
        profile_ids,
        doc_ids,
        *verdicts,
        stars,
        whys,
        snippets,
        titles,
        *copied,
    )
    reasons = REASONS[np.where(delivered, emitted["reason"], -1)].tolist()
    return list(map(Decision, *columns, repeat(backfill), languages, reasons))


def _quotations(batch: Batch, sheet: Sheet, emitted: Records) -> tuple[list[list[str]], list[list[str]], list[str]]:
    """For each outcome: its terms as the text spells them, what its query and watch list found, and a snippet."""
    leads = np.full((len(emitted), 2), -1)
    matches: list[Any] = np.empty((len(emitted), 0)).tolist()  # the quickest way to many empty lists
    if len(asked := np.flatnonzero(emitted["watched"] | emitted["queried"])):
        found, leads[asked] = batch.findings.matches(
            emitted["page"][asked].astype(np.int64) << 32 | emitted["row"][asked]
        )
        for i, own in zip(asked.tolist(), found, strict=True):
            matches[i] = own
    spans, ends = np.empty((2, len(emitted) * (WHY_TERMS + 1)), np.int64), np.empty(len(emitted), np.int64)
    snippets, (text, points, starts) = np.empty((2, len(emitted)), np.int64), sheet.joined
    count = _quote(points, starts, sheet.title_ends, batch.analyses.terms, emitted, leads, spans, ends, snippets)
    quotes, numbers = np.unique(spans[0, :count] << 32 | spans[1, :count], return_inverse=True)
    terms = _objects(_slices(text, quotes >> 32, quotes & LOW_HALF))[numbers].tolist()
    return _slices(terms, np.append(0, ends[:-1]), ends), matches, _slices(text, *snippets)


def _slices(whole: Sequence[Any], starts: Longs, ends: Longs) -> list[Any]:
    return [whole[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _objects(items: list[Any]) -> NDArray[np.object_]:
    return np.fromiter(items, object, len(items))


def _hexadecimal(numbers: Longs) -> list[str]:
    return numbers.astype(">i8").tobytes().hex(" ", 8).split()


@kernel
def _quote(
    points: Terms,
    page_starts: Longs,
    title_ends: Longs,
    terms: Records,
    outcomes: Records,
    leads: Longs,
    spans: Longs,
    ends: Longs,
    snippets: Longs,
) -> int:
    """Find where each outcome's terms stand, after its first match if any, and a snippet around the first."""
    count = 0
    for number in range(len(outcomes)):
        page, first = outcomes[number]["page"], count
        origin, lead, lead_end = page_starts[page], leads[number, 0], leads[number, 1]
        if lead >= 0:
            spans[0, count], spans[1, count] = origin + lead, origin + min(lead_end, lead + MATCH_CHARACTERS)
            count += 1
        for source in outcomes[number]["terms"]:
            if source and not lead <= terms[source - 1]["start"] < lead_end:
                spans[0, count] = origin + terms[source - 1]["start"]
                spans[1, count] = spans[0, count] + terms[source - 1]["length"]
                count += 1
        ends[number] = count

        low, high = title_ends[page] + 1, page_starts[page + 1] - 1
        if low == high:
            low, high = page_starts[page], title_ends[page]
        start = low
        if count > first and spans[1, first] > low + SNIPPET_CHARACTERS - WORD_CHARACTERS:
            start = max(spans[0, first] - LEAD_IN, low)
            for at in range(start, min(start + WORD_CHARACTERS, high)):
                if points[at] <= SPACE:
                    start = at + 1
                    break
        end = min(start + SNIPPET_CHARACTERS, high)
        for at in range(end, max(end - WORD_CHARACTERS, start), -1):
            if points[at] <= SPACE:
                end = at
                break
        snippets[0, number], snippets[1, number] = start, end
    return count
