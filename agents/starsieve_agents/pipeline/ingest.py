"""Turns a raw record into a journal event. Whatever passes here can be applied; the rest is named and kept."""

from msgspec import Struct, structs

from starsieve.errors import InvalidInput
from starsieve.messages import Feedback, Profile, ProfileId, limits, parse
from starsieve.text.pages import accept
from starsieve_agents.pipeline.decoding import Decoder, Record, as_text
from starsieve_agents.pipeline.journal import (
    Arrived,
    Event,
    Judged,
    Kind,
    Original,
    ProfileDeleted,
    ProfilePut,
    Rejected,
)
from starsieve_agents.pipeline.mapping import FieldMapping

TRACE_HEADERS = frozenset({"traceparent", "tracestate", "b3"})
TRACE_BYTES = 512  # each is copied to every decision
OVERSIZE_SAMPLE = 64 * 2**10  # what a dead letter keeps of a record past the limit
CAUSE_CHARACTERS = 500


class Ingest:
    def __init__(
        self, mapping: FieldMapping | None = None, feedback_wait: float = 60.0, decoder: Decoder | None = None
    ) -> None:
        self.mapping = mapping or FieldMapping()
        self.feedback_wait = feedback_wait
        self.decoder = decoder or Decoder()

    def event(self, kind: Kind, record: Record) -> Event:
        """Never raises for bad input: that gives `Rejected`."""
        try:
            event = self.checked(kind, record)
        except InvalidInput as error:
            event = Rejected(str(error)[:CAUSE_CHARACTERS], _original(kind, record))
        if record.source is not None:
            event.offset = record.source.offset
        return event

    def checked(self, kind: Kind, record: Record) -> Event:
        """Raises InvalidInput with the cause."""
        if kind == "profile":
            return self._profile(record)
        if record.value is None:
            raise InvalidInput(f"the value is null, which has no meaning for a {kind} record")
        return self._document(record) if kind == "document" else self._feedback(record)

    def _document(self, record: Record) -> Arrived:
        fields = self.decoder.document(record, self.mapping)
        trace = [pair for pair in record.headers if pair[0] in TRACE_HEADERS and len(pair[1]) <= TRACE_BYTES]
        return Arrived(accept(fields, record.source), list(dict(trace).items()) or None)

    def _profile(self, record: Record) -> ProfilePut | ProfileDeleted:
        from starsieve.filtering.profiles import check_profile

        key = as_text(record.key)
        if record.value is None:
            if not key:
                raise InvalidInput("a null profile deletes the profile that its key names, but it has no key")
            return ProfileDeleted(parse({"id": key}, _Named).id)
        fields = self.decoder.message(record)
        profile = parse({"id": key, **fields} if key else fields, Profile)
        if key and key != profile.id:
            raise InvalidInput(f"the profile's id {profile.id!r} differs from its key {key!r}")
        return ProfilePut(check_profile(profile), record.sent)

    def _feedback(self, record: Record) -> Judged:
        feedback = parse(self.decoder.message(record), Feedback)
        page = accept(structs.replace(feedback.document, id=feedback.doc_id)) if feedback.document else None
        # Without a document it may have to wait, in memory and in every snapshot.
        original = _original("feedback", record, limits.RECORD_BYTES if page else OVERSIZE_SAMPLE)
        bare = structs.replace(feedback, document=None)
        return Judged(bare, page, original, self.feedback_wait, record.sent)


class _Named(Struct):
    id: ProfileId


def _original(kind: Kind, record: Record, limit: int = limits.RECORD_BYTES) -> Original:
    if record.value is not None and len(record.value) > limit:
        return Original(kind, record.value[:OVERSIZE_SAMPLE], record.key, record.headers, record.source, truncated=True)
    return Original(kind, record.value, record.key, record.headers, record.source)
