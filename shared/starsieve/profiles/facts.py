"""What a reader has said and got. These shapes are stored as they stand, and all else can be rebuilt from them."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct

from starsieve.messages import DocumentId, Int64, Language, limits
from starsieve.stream.recent import LONG, TITLE_CHARACTERS
from starsieve.text.analysis import analyse
from starsieve.text.pages import Page
from starsieve.text.records import DOCUMENT, TERM
from starsieve.text.signatures import HASHES

JUDGEMENTS = 5120  # that a profile learns from, beside its examples
DELIVERIES = 10_240  # that stay judgeable by id, and against which duplicates are found
JUDGED_CHARACTERS = LONG
DELIVERED_CHARACTERS = 2000
LEAF = 16  # deliveries that are stored together, and age together
FRESH, AGED_CHARACTERS = 512, 120  # beyond so many later ones, a delivery keeps only this much of its title and text
UNKNOWN_RARITY = 100

Count = Annotated[int, Meta(ge=0, le=2**62)]
Probability = Annotated[float, Meta(ge=0, le=1)]
TermCount = tuple[Annotated[int, Meta(ge=1, lt=2**32)], Annotated[int, Meta(ge=1, le=255)]]


class Excerpt(Struct, omit_defaults=True, dict=True):
    """The start of a document. One from format 1 has no text, but the hashes and counts of its terms."""

    id: DocumentId
    title: str = ""
    text: str = ""
    url: Annotated[str, Meta(max_length=limits.URL_CHARACTERS)] | None = None
    language: Language | None = None
    terms: list[TermCount] | None = None

    @classmethod
    def of(cls, page: Page, characters: int, analysis: bytes | None = None) -> Self:
        excerpt = cls(page.id, page.title[:TITLE_CHARACTERS], page.text[:characters], page.url, page.language)
        if analysis and len(page.text) <= characters and len(page.title) <= TITLE_CHARACTERS:
            excerpt.__dict__["analysis"] = analysis
        return excerpt

    def aged(self) -> "Excerpt":
        title = self.title[:AGED_CHARACTERS]
        return Excerpt(self.id, title, self.text[: AGED_CHARACTERS - len(title)], None, self.language, self.terms)

    def page(self) -> Page:
        return Page(self.id, self.title, self.text, self.url, language=self.language)


def has_aged(place: int, deliveries: int) -> bool:
    """Of the delivery at this place in the ring."""
    return (deliveries - 1 - place) % DELIVERIES >= FRESH + deliveries % LEAF


def analyses_of_excerpts(excerpts: Sequence[Excerpt]) -> list[bytes]:
    """Each is analysed once."""
    if lacking := [excerpt for excerpt in excerpts if "analysis" not in excerpt.__dict__]:
        for excerpt, analysis in zip(lacking, analyse([excerpt.page() for excerpt in lacking]), strict=True):
            if excerpt.terms:
                terms = np.zeros(len(excerpt.terms), TERM)
                (terms["term"], terms["count"]), terms["rarity"] = np.array(excerpt.terms).T, UNKNOWN_RARITY
                analysis = analysis[: DOCUMENT.itemsize] + terms.tobytes()
            excerpt.__dict__["analysis"] = analysis
    return [excerpt.__dict__["analysis"] for excerpt in excerpts]


class Judgement(Struct, omit_defaults=True, dict=True):
    """It is replaced, never changed."""

    serial: Count  # its place among all that the reader has said
    document: Excerpt
    relevant: bool
    position: Int64  # of the stream, then
    score: Probability | None = None  # with which it was delivered, if it was
    level: float | None = None  # how high it then ranked: minus log2 of the share of traffic above it
    through: str | None = None  # the document whose star was judged
    by: str | None = None


class Delivery(Struct, array_like=True):
    document: Excerpt
    revision: Int64
    original: Int64  # the revision of the first delivery of its story
    score: Probability
    signature: Annotated[bytes, Meta(min_length=HASHES, max_length=HASHES)]


class Drift(Struct):
    """A change of interest: the serials of the judgements that showed it, and the deliveries before it."""

    first: Count
    last: Count
    deliveries: Count
    position: Int64 = -1  # of the stream, then


class Timeline(Struct, omit_defaults=True):
    """What was said when. Keywords and examples take the serial that the next judgement would."""

    serial: Count = 0
    keywords: Count = 0
    examples: dict[str, Count] = {}
    drifts: list[Drift] = []

    def copy(self) -> "Timeline":
        return Timeline(self.serial, self.keywords, dict(self.examples), list(self.drifts))

    def is_own_delivery(self, judgement: Judgement) -> bool:
        """What was delivered for an earlier interest says nothing of how well the present one is served."""
        return judgement.score is not None and not (self.drifts and judgement.position <= self.drifts[-1].position)

    @property
    def era(self) -> int:
        """The serial from which the present interest holds."""
        return self.drifts[-1].first if self.drifts else 0
