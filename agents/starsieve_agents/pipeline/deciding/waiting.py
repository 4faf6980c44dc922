"""Feedback that has overtaken its document."""

from collections.abc import Iterator

from msgspec import Struct

from starsieve_agents.pipeline.journal import Judged

PER_PROFILE = 1000


class WaitingJudgement(Struct):
    judged: Judged
    deadline: float


class WaitingFeedback:
    """The latest judgement for each profile and document, oldest first. Document ids are text here."""

    def __init__(self) -> None:
        self._by_profile: dict[str, dict[str, WaitingJudgement]] = {}
        self._by_document: dict[str, set[str]] = {}

    def __contains__(self, doc_id: str) -> bool:
        return doc_id in self._by_document

    def __bool__(self) -> bool:
        return bool(self._by_document)

    def __iter__(self) -> Iterator[WaitingJudgement]:
        return (held for profile_id in sorted(self._by_profile) for held in self.of_profile(profile_id))

    def of_profile(self, profile_id: str) -> list[WaitingJudgement]:
        return list(self._by_profile.get(profile_id, {}).values())

    def of_document(self, doc_id: str) -> list[WaitingJudgement]:
        return [self._by_profile[profile_id][doc_id] for profile_id in sorted(self._by_document.get(doc_id, ()))]

    def add(self, held: WaitingJudgement) -> WaitingJudgement | None:
        """Returns the profile's oldest judgement if there is no room left for it; the caller removes it."""
        self.remove(held.judged)
        profile_id, doc_id = _key(held.judged)
        queue = self._by_profile.setdefault(profile_id, {})
        queue[doc_id] = held
        self._by_document.setdefault(doc_id, set()).add(profile_id)
        return next(iter(queue.values())) if len(queue) > PER_PROFILE else None

    def remove(self, judged: Judged) -> bool:
        """Drop what waits for the same profile and document, and say whether anything did."""
        profile_id, doc_id = _key(judged)
        if profile_id not in self._by_document.get(doc_id, ()):
            return False
        del self._by_profile[profile_id][doc_id]
        self._by_document[doc_id].remove(profile_id)
        if not self._by_profile[profile_id]:
            del self._by_profile[profile_id]
        if not self._by_document[doc_id]:
            del self._by_document[doc_id]
        return True


def _key(judged: Judged) -> tuple[str, str]:
    return judged.feedback.profile_id, str(judged.feedback.doc_id)
