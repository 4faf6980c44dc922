"""Finds past decisions by words and dates. It reads the history page by page, so commits go on meanwhile.

There is no index of words: one would slow every commit, and would keep the words of an erased document.
"""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from starsieve.errors import InvalidInput
from starsieve.messages import Decision
from starsieve.query.explaining import Search
from starsieve.text.pages import Page, epoch_seconds
from starsieve_agents.pipeline.history.decisions import DecisionFeed
from starsieve_agents.pipeline.history.feed import Item

DAY_SECONDS = 24 * 3600
DAY = re.compile(r"\d{4}-?\d\d-?\d\d")
EPOCH = re.compile(r"0|\d{9,}(\.\d*)?")
UNESCAPED_ZONE = re.compile(r"(:[\d.]+) (?=\d)")  # in a URL, a + arrives as a space

_decode = msgspec.json.Decoder(Decision).decode


class Found(NamedTuple):
    item: Item
    decision: Decision

    @classmethod
    def of(cls, item: Item) -> "Found":
        return cls(item, _decode(item.json))

    @property
    def moment(self) -> float | None:
        """The document's own time, or else when it was decided. Version 1 did not keep that."""
        return (self.item.time or None) if self.decision.time is None else epoch_seconds(self.decision.time)


class Criteria:
    """Raises InvalidInput, which names the parameter. A day given as `until` counts whole."""

    def __init__(self, q: str = "", since: str = "", until: str = "") -> None:
        try:
            self._search = Search(q) if q.strip() else None
        except InvalidInput as error:
            raise InvalidInput(f"`q`: {error}") from None
        self._span = None
        if since or until:
            self._span = _moment("since", since) if since else -math.inf, _moment("until", until) if until else math.inf
        self._verdicts: dict[str | None, bool] = {}  # by document

    def __bool__(self) -> bool:
        return bool(self._search or self._span)

    def select(self, feed: DecisionFeed, pages: Iterable[list[Item]]) -> Iterator[Found]:
        for items in pages:
            found = [one for one in map(Found.of, items) if self._in_span(one)]
            if self._search:
                self._examine(self._search, feed, [one for one in found if one.item.doc_id not in self._verdicts])
                found = [one for one in found if self._verdicts[one.item.doc_id]]
            yield from found

    def _in_span(self, found: Found) -> bool:
        return self._span is None or ((moment := found.moment) is not None and self._span[0] <= moment <= self._span[1])

    def _examine(self, search: Search, feed: DecisionFeed, found: list[Found]) -> None:
        if decisions := {str(one.item.doc_id): one.decision for one in found}:
            kept = feed.documents(decisions)
            pages = [kept.get(doc_id) or _as_shown(decision) for doc_id, decision in decisions.items()]
            self._verdicts.update(zip(decisions, search.matches(pages), strict=True))


def _as_shown(decision: Decision) -> Page:
    """Version 1 kept no text."""
    return Page(decision.doc_id, decision.title or "", decision.snippet, decision.url, decision.time, decision.meta)


def _moment(name: str, written: str) -> float:
    written = UNESCAPED_ZONE.sub(r"\1+", written.strip())
    try:
        moment = epoch_seconds(float(written) if EPOCH.fullmatch(written) else written)
    except InvalidInput:
        raise InvalidInput(
            f"`{name}` must be a day such as 2024-03-01, an ISO 8601 time or an epoch, not {written!r}"
        ) from None
    return moment + DAY_SECONDS - 1e-3 if name == "until" and DAY.fullmatch(written) else moment
