"""A refused record with its cause, and its form on Kafka."""

from hashlib import blake2b
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from starsieve.messages import Source
from starsieve_agents.pipeline.journal import Headers, Kind, Original, pack

SAMPLE_BYTES = 500
OVERSIZE_SAMPLE = 64 * 2**10  # what is kept of a record past the limit


class DeadLetterSummary(Struct):
    id: str
    cause: str
    time: float
    kind: Kind
    source: Source | None
    key: str | None
    size: int
    start: str


class DeadLetter(Struct):
    id: str
    cause: str
    time: float
    original: Original

    @classmethod
    def of(cls, cause: str, time: float, original: Original) -> "DeadLetter":
        return cls(blake2b(pack((cause, time, original)), digest_size=12).hexdigest(), cause, time, original)

    def summary(self) -> DeadLetterSummary:
        original, value = self.original, self.original.value or b""
        key = original.key[:SAMPLE_BYTES].decode(errors="replace") if original.key else None
        start = value[:SAMPLE_BYTES].decode(errors="replace")
        return DeadLetterSummary(self.id, self.cause, self.time, original.kind, original.source, key, len(value), start)

    def within(self, limit: int) -> "DeadLetter":
        """Cut short if a Kafka record of this many bytes cannot carry it."""
        original = self.original
        sizes = (
            len(original.key or b""),
            len(original.value or b""),
            *(len(k.encode()) + len(v) + 10 for k, v in self.headers()),
        )
        if sum(sizes) <= limit:
            return self
        key, value = (part and part[: min(OVERSIZE_SAMPLE, limit // 4)] for part in (original.key, original.value))
        return replace(self, original=replace(original, key=key, value=value, headers=[], truncated=True))

    def headers(self) -> Headers:
        """The record's own headers, then ours. Key and value go to the topic unchanged."""
        ours = {"id": self.id, "cause": self.cause, "time": self.time, "kind": self.original.kind}
        if source := self.original.source:
            ours |= {"topic": source.topic, "partition": source.partition, "offset": source.offset}
        if self.original.doc_id is not None:
            ours["doc_id"] = self.original.doc_id
        if self.original.truncated:
            ours["truncated"] = "true"
        # A reader that makes a dictionary of the headers keeps the later of two with one name.
        return [*self.original.headers, *((name, str(value).encode()) for name, value in ours.items())]

    @classmethod
    def from_record(cls, key: bytes | None, value: bytes | None, headers: Headers) -> "DeadLetter":
        """The inverse of `headers`. Raises ValueError or KeyError for a record that is not ours."""
        start = max(index for index, (name, _) in enumerate(headers) if name == "id")
        ours = {name: text.decode() for name, text in headers[start:]}
        source = Source(ours["topic"], int(ours["partition"]), int(ours["offset"])) if "topic" in ours else None
        original = Original(
            cast(Kind, ours["kind"]), value, key, headers[:start], source, "truncated" in ours, ours.get("doc_id")
        )
        return cls(ours["id"], ours["cause"], float(ours["time"]), original)
