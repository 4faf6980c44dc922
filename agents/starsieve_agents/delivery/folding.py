"""Which deliveries tell one story. The inbox and every message to a person fold by this rule.

A star is not enough, since it may hold a whole subject. Nor is a near-duplicate: a daily report differs from
yesterday's in little but its figures.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from starsieve.messages import Decision
from starsieve.text.pages import epoch_seconds

STORY_SECONDS = 18 * 3600  # well under a day, so that a daily report is a new story even when it comes early
FEWEST_WORDS = 4  # a shorter headline fits many stories
KEPT_SHARE = 0.7  # of a longer headline's words
COMPARED = 50  # the latest stories of a star, which bounds the work in a flood
WORD = re.compile(r"\w+")
FIGURE = re.compile(r"\d[\d.,]*\d")  # a lone digit often only numbers an update


class Telling(NamedTuple):
    decision: Decision
    words: frozenset[str]  # of the headline
    figures: frozenset[str]
    moment: float | None

    @classmethod
    def of(cls, decision: Decision) -> "Telling":
        title = (decision.title or "").casefold()
        moment = None if decision.time is None else epoch_seconds(decision.time)
        return cls(decision, frozenset(WORD.findall(title)), frozenset(FIGURE.findall(title)), moment)

    def may_be_same_event(self, other: "Telling") -> bool:
        if (self.words, self.decision.snippet) == (other.words, other.decision.snippet):
            return True
        apart = self.moment is not None and other.moment is not None and abs(self.moment - other.moment) > STORY_SECONDS
        return not apart and (self.figures <= other.figures or other.figures <= self.figures)

    def shares_headline(self, other: "Telling") -> bool:
        """One has every word of the other, as a correction's or an update's has."""
        shorter, longer = sorted((self.words, other.words), key=len)
        return len(shorter) >= max(FEWEST_WORDS, KEPT_SHARE * len(longer)) and shorter <= longer


class Folding:
    """Takes deliveries oldest first. Each is compared with first tellings only, so that a story cannot drift."""

    def __init__(self, earlier: Iterable[Decision] = ()) -> None:
        self._firsts: dict[tuple[str, str], Telling] = {}  # by profile and document
        self._stars: dict[tuple[str, str], list[Telling]] = {}  # by each member and centre, since centres change
        self._copies: dict[str, list[Telling]] = {}  # by the decision of each near-duplicate
        for decision in earlier:
            self.add(decision)

    def add(self, decision: Decision) -> Decision:
        """Gives the first telling of its story, which may be itself."""
        own, centre = ((decision.profile_id, str(doc_id)) for doc_id in (decision.doc_id, decision.star.center))
        star = self._stars[own] = self._stars.setdefault(centre, self._stars.get(own, []))
        copies = self._copies[decision.id] = self._copies.setdefault(decision.duplicate_of or decision.id, [])
        telling = Telling.of(decision)
        candidates = [*copies[-COMPARED:], *filter(telling.shares_headline, star[-COMPARED:])]
        first = self._firsts.setdefault(own, next(filter(telling.may_be_same_event, candidates), telling))
        for stories in (star, copies):
            if not any(first is one for one in stories[-COMPARED:]):
                stories.append(first)
        return first.decision
