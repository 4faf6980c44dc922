"""The client that goes straight to the topics. It needs no worker to be running."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

import msgspec

from starsieve.errors import InvalidInput, UnknownProfile
from starsieve.messages import DocumentId, Feedback, Profile
from starsieve_agents.cli.client.protocol import Message, Outgoing
from starsieve_agents.cli.client.records import KeyValueHeaders, Records
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.topics import Topics
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import ProfileDeleted, ProfilePut


class KafkaClient:
    def __init__(self, records: Records, topics: Topics) -> None:
        self._records, self._topics = records, topics

    def send_documents(self, documents: Sequence[Outgoing]) -> dict[int, str]:
        # Keyed by id, an update cannot overtake the document that it replaces.
        return self._records.write(
            self._topics.documents[0], ((str(one.id).encode(), one.json, []) for one in documents)
        )

    def send_feedback(self, judgements: Sequence[Feedback]) -> list[DocumentId]:
        self._write_all(
            self._topics.feedback, ((one.profile_id.encode(), msgspec.json.encode(one), []) for one in judgements)
        )
        return []

    def put_profiles(self, profiles: Sequence[Profile]) -> None:
        self._write_all(self._topics.profiles, ((one.id.encode(), msgspec.json.encode(one), []) for one in profiles))

    def profiles(self) -> list[Message]:
        latest: dict[str, Profile] = {}
        ingest = Ingest()
        for record in chain.from_iterable(self._records.read(self._topics.profiles)):
            match ingest.event("profile", Record(record.value, record.key)):
                case ProfilePut(profile=profile):
                    latest[profile.id] = profile
                case ProfileDeleted(profile_id=profile_id):
                    latest.pop(profile_id, None)
        return [msgspec.to_builtins(latest[profile_id]) for profile_id in sorted(latest)]

    def profile(self, profile_id: str) -> Message:
        for profile in self.profiles():
            if profile["id"] == profile_id:
                return profile
        raise UnknownProfile(f"the topic {self._topics.profiles} holds no profile {profile_id!r}")

    def delete_profiles(self, profile_ids: Sequence[str]) -> None:
        """Also those that the topic does not hold: they may be too large for it."""
        self._write_all(self._topics.profiles, ((profile_id.encode(), None, []) for profile_id in profile_ids))

    def decisions(self, profile_id: str | None, from_start: bool, follow: bool) -> Iterator[list[Message]]:
        key = profile_id.encode() if profile_id else None
        for records in self._records.read(self._topics.decisions, from_start, follow):
            try:
                yield [msgspec.json.decode(one.value or b"", type=dict) for one in records if key in (None, one.key)]
            except msgspec.DecodeError:
                raise ServerError(f"the topic {self._topics.decisions} holds records that are not decisions") from None

    def dead_letters(self) -> Iterator[Message]:
        return (msgspec.to_builtins(letter.summary()) for letter in self._letters())

    def dead_letter(self, letter_id: str) -> bytes:
        for letter in self._letters():
            if letter.id == letter_id:
                return letter.original.value or b""
        raise InvalidInput(f"no dead letter has the id {letter_id!r}")

    def replay(self, letter_ids: Sequence[str]) -> dict[str, str]:
        """Writes each record to its topic again. One that is still bad becomes a new dead letter."""
        topics = self._topics
        by_kind = {"document": topics.documents[0], "profile": topics.profiles, "feedback": topics.feedback}
        refused = dict.fromkeys(letter_ids, "no dead letter has this id")
        by_topic: dict[str, list[DeadLetter]] = {}
        for letter in self._letters():
            original = letter.original
            if letter.id in refused and original.truncated:
                refused[letter.id] = "the record was past the size limit, so only its start was kept"
            elif refused.pop(letter.id, None):
                by_topic.setdefault(original.source.topic if original.source else by_kind[original.kind], []).append(
                    letter
                )
        for topic, letters in by_topic.items():
            records = ((one.original.key, one.original.value, one.original.headers) for one in letters)
            refused |= {letters[index].id: cause for index, cause in self._records.write(topic, records).items()}
        return refused

    def _letters(self) -> Iterator[DeadLetter]:
        for record in chain.from_iterable(self._records.read(self._topics.dead_letters)):
            with suppress(ValueError, KeyError):  # the topic may be shared with other programs
                yield DeadLetter.from_record(
                    record.key, record.value, [(name, text or b"") for name, text in record.headers]
                )

    def _write_all(self, topic: str, records: Iterable[KeyValueHeaders]) -> None:
        for index, cause in self._records.write(topic, records).items():
            raise ServerError(f"message {index + 1}: {cause}")
