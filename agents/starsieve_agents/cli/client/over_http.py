"""The client that goes through the HTTP API."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, cast

import msgspec

from starsieve.messages import DocumentId, Feedback, Profile, limits
from starsieve_agents.cli.client.http import Api, Refusal, segment
from starsieve_agents.cli.client.protocol import Message, Outgoing
from starsieve_agents.connections.errors import ServerError

JSON_LINES = {"content-type": "application/x-ndjson"}
REQUEST_BYTES = limits.RECORD_BYTES // 4
REQUEST_MESSAGES = 5000


class HttpClient:
    def __init__(self, api: Api) -> None:
        self._api = api

    def send_documents(self, documents: Sequence[Outgoing]) -> dict[int, str]:
        refused: dict[int, str] = {}
        for start, body in _bodies([document.json for document in documents]):
            try:
                self._post("/api/documents", body)
            except Refusal as refusal:
                if "rejected" not in refusal.body:
                    raise
                refused |= {start + one["index"]: one["cause"] for one in refusal.body["rejected"]}
        return refused

    def send_feedback(self, judgements: Sequence[Feedback]) -> list[DocumentId]:
        bodies = _bodies([msgspec.json.encode(judgement) for judgement in judgements])
        return [doc_id for _, body in bodies for doc_id in self._post("/api/feedback", body)["waiting"]]

    def put_profiles(self, profiles: Sequence[Profile]) -> None:
        for _, body in _bodies([msgspec.json.encode(profile) for profile in profiles]):
            self._post("/api/profiles", body)

    def profiles(self) -> list[Message]:
        return list(chain.from_iterable(self._api.items("/api/profiles")))

    def profile(self, profile_id: str) -> Message:
        return cast(Message, self._api.json("GET", f"/api/profiles/{segment(profile_id)}"))

    def delete_profiles(self, profile_ids: Sequence[str]) -> None:
        for profile_id in profile_ids:
            self.profile(profile_id)  # one unknown id deletes none
        for profile_id in profile_ids:
            self._api.json("DELETE", f"/api/profiles/{segment(profile_id)}")

    def decisions(self, profile_id: str | None, from_start: bool, follow: bool) -> Iterator[list[Message]]:
        params = {"profile": profile_id} if profile_id else {}
        if not follow:
            yield from self._api.items("/api/decisions", **params)
            return
        with self._api.stream(
            "GET", "/api/decisions/stream", params=params | ({"after": ""} if from_start else {})
        ) as events:
            unfinished = b""
            for chunk in events.iter_bytes():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                yield [msgspec.json.decode(line[5:]) for line in lines if line.startswith(b"data:")]
        raise ServerError(f"starsieve at {self._api.url} has stopped")

    def dead_letters(self) -> Iterator[Message]:
        return chain.from_iterable(self._api.items("/api/dead-letters"))

    def dead_letter(self, letter_id: str) -> bytes:
        with self._api.stream("GET", f"/api/dead-letters/{segment(letter_id)}") as response:
            return response.read()

    def replay(self, letter_ids: Sequence[str]) -> dict[str, str]:
        refused = {}
        for letter_id in letter_ids:
            try:
                self._api.json("POST", f"/api/dead-letters/{segment(letter_id)}/replay")
            except Refusal as refusal:
                if refusal.status not in (404, 422):
                    raise
                refused[letter_id] = str(refusal)
        return refused

    def _post(self, path: str, body: bytes) -> Any:
        return self._api.json("POST", path, content=body, headers=JSON_LINES)


def _bodies(messages: list[bytes]) -> Iterator[tuple[int, bytes]]:
    """JSON Lines of a size that the server takes, each with the index of its first message."""
    start = size = 0
    for index, message in enumerate(messages):
        if index > start and (size + len(message) > REQUEST_BYTES or index - start == REQUEST_MESSAGES):
            yield start, b"\n".join(messages[start:index])
            start, size = index, 0
        size += len(message) + 1
    if messages:
        yield start, b"\n".join(messages[start:])
