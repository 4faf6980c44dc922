"""What commands may ask of a running system, whichever way they reach it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from starsieve.messages import DocumentId, Feedback, Profile

Message = dict[str, Any]


class Outgoing(NamedTuple):
    id: DocumentId
    json: bytes


class Client(Protocol):
    """Every call blocks until the server has acknowledged it, and raises ServerError otherwise."""

    def send_documents(self, documents: Sequence[Outgoing]) -> dict[int, str]:
        """Returns the causes of those that were refused, by index. The others are taken."""

    def send_feedback(self, judgements: Sequence[Feedback]) -> list[DocumentId]:
        """Returns the documents that are known not to be held: their judgements wait."""

    def put_profiles(self, profiles: Sequence[Profile]) -> None: ...

    def profiles(self) -> list[Message]:
        """In order of id."""

    def profile(self, profile_id: str) -> Message: ...

    def delete_profiles(self, profile_ids: Sequence[str]) -> None: ...

    def decisions(self, profile_id: str | None, from_start: bool, follow: bool) -> Iterator[list[Message]]:
        """Batches, oldest first. When following, the first is empty and says that nothing later will be missed."""

    def dead_letters(self) -> Iterator[Message]:
        """Summaries, oldest first."""

    def dead_letter(self, letter_id: str) -> bytes:
        """The original record."""

    def replay(self, letter_ids: Sequence[str]) -> dict[str, str]:
        """Returns the causes of those that could not be taken in again, by id."""
