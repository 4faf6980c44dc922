"""Questions to a shard. Each is a message, so that it can travel to the worker that holds the profile."""

from typing import Any, ClassVar, Generic, TypeVar, get_type_hints

from msgspec import Struct

from starsieve.errors import UnknownDocument
from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Report, Suggestion, Summary, Verdict
from starsieve.messages import Decision, DocumentId, Profile
from starsieve.text.pages import Page

Answer = TypeVar("Answer")


class Question(Struct, Generic[Answer]):
    """Subclass it anywhere, and put it with `Backend.ask`. Its fields and its answer must be MessagePack's to carry."""

    kinds: ClassVar[dict[str, type["Question[Any]"]]] = {}

    profile_id: str | None  # None: about the documents, which every shard holds

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Question.kinds[cls.__name__] = cls

    def answer(self, sieve: Filter) -> Answer:
        """Changes nothing. It runs off the event loop, with the filter to itself."""
        raise NotImplementedError

    @classmethod
    def answer_type(cls) -> Any:
        return get_type_hints(cls.answer)["return"]


class AboutProfile(Question[Answer]):
    profile_id: str


class GetProfile(AboutProfile[Profile]):
    def answer(self, sieve: Filter) -> Profile:
        return sieve.profile(self.profile_id)


class GetReport(AboutProfile[Report]):
    def answer(self, sieve: Filter) -> Report:
        return sieve.report(self.profile_id)


class GetParts(AboutProfile[dict[str, bytes] | None]):
    def answer(self, sieve: Filter) -> dict[str, bytes] | None:
        return sieve.profile_parts(self.profile_id) if self.profile_id in sieve else None


class GetSummary(AboutProfile[Summary]):
    def answer(self, sieve: Filter) -> Summary:
        return sieve.summary(self.profile_id)


class Rank(AboutProfile[list[Suggestion]]):
    limit: int

    def answer(self, sieve: Filter) -> list[Suggestion]:
        return sieve.rank(self.profile_id, self.limit)


class NearMisses(AboutProfile[list[Suggestion]]):
    limit: int

    def answer(self, sieve: Filter) -> list[Suggestion]:
        return sieve.near_misses(self.profile_id, self.limit)


class WorthJudging(AboutProfile[list[Suggestion]]):
    limit: int

    def answer(self, sieve: Filter) -> list[Suggestion]:
        return sieve.questions(self.profile_id, self.limit)


class WhyNot(AboutProfile[Verdict]):
    document: DocumentId | Page

    def answer(self, sieve: Filter) -> Verdict:
        return sieve.why_not(self.profile_id, self.document)


class Preview(AboutProfile[list[Decision]]):
    profile: Profile

    def answer(self, sieve: Filter) -> list[Decision]:
        return sieve.preview(self.profile)


class NotHeld(AboutProfile[list[DocumentId]]):
    """Which of these documents the profile cannot judge by their ids alone."""

    doc_ids: list[DocumentId]

    def answer(self, sieve: Filter) -> list[DocumentId]:
        sieve.profile(self.profile_id)  # raises UnknownProfile
        return [doc_id for doc_id in self.doc_ids if not sieve.knows(self.profile_id, doc_id)]


class NotRecent(Question[list[DocumentId]]):
    doc_ids: list[DocumentId]

    def answer(self, sieve: Filter) -> list[DocumentId]:
        return [doc_id for doc_id in self.doc_ids if sieve.document(doc_id) is None]


class GetDocument(Question[Page]):
    doc_id: DocumentId

    def answer(self, sieve: Filter) -> Page:
        if (page := sieve.document(self.doc_id)) is None:
            raise UnknownDocument(f"the document {self.doc_id!r} was never seen, or is no longer held")
        return page
