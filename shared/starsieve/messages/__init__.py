"""The shapes of messages: the same on Kafka, over HTTP, in files and in Python."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from starsieve.errors import InvalidInput
from starsieve.messages import limits
from starsieve.messages.fields import DOCUMENTS_IN_MESSAGES, message_fields, warned

Int64 = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
DocumentId = Annotated[str, Meta(min_length=1, max_length=limits.ID_CHARACTERS)] | Int64
ProfileId = Annotated[str, Meta(min_length=1, max_length=limits.PROFILE_ID_CHARACTERS)]
Text = Annotated[str, Meta(max_length=limits.TEXT_CHARACTERS)]
Phrase = Annotated[str, Meta(min_length=1, max_length=limits.PHRASE_CHARACTERS)]
Time = Annotated[str, Meta(max_length=64)] | Int64 | float
Language = Annotated[str, Meta(max_length=64)]
Name = Annotated[str, Meta(max_length=limits.PROFILE_ID_CHARACTERS)]  # of a key, or of a person who signs in
Names = Annotated[list[Name], Meta(max_length=1000)]
Reason = Literal["score", "query", "always", "exploring"]
Scalar = str | Int64 | float | bool


class Document(Struct, omit_defaults=True, gc=False):
    """One of `title`, `text` or `html` is enough. Unknown fields are ignored, and null means absent."""

    id: DocumentId | None = None
    title: Text | None = None
    text: Text | None = None
    html: Text | None = None
    url: Annotated[str, Meta(max_length=limits.URL_CHARACTERS)] | None = None
    anchors: list[str] | None = None
    time: Time | None = None
    meta: dict[str, Any] | None = None
    views: dict[str, list[str | Int64]] | None = None
    language: Language | None = None


class Condition(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A test of one field. Every part that is given must hold."""

    any_of: list[Scalar] | None = msgspec.field(default=None, name="in")
    none_of: list[Scalar] | None = msgspec.field(default=None, name="not")
    min: float | None = None
    max: float | None = None


Examples = Annotated[list[Document | Text], Meta(max_length=limits.EXAMPLES)]
Phrases = Annotated[list[Phrase], Meta(max_length=limits.PHRASES)]
WatchList = Annotated[list[Phrase], Meta(max_length=limits.WATCHED)]
Where = Annotated[dict[str, Scalar | list[Scalar] | Condition], Meta(max_length=limits.CONDITIONS)]


class Profile(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What one reader wants. Needs `keywords`, `examples`, `query` or `always`."""

    id: ProfileId
    keywords: Annotated[str, Meta(max_length=limits.KEYWORD_CHARACTERS)] | Phrases = ""
    examples: Examples = []
    counter_examples: Examples = []
    must: Annotated[list[Phrase | Phrases], Meta(max_length=limits.PHRASES)] = []
    must_not: Phrases = []
    where: Where = {}
    always: WatchList = []
    rule: Literal["calibrated", "star"] = "calibrated"
    favour: Literal["precision", "balanced", "recall"] = "balanced"
    theta: Annotated[float, Meta(ge=0, le=1)] | None = None
    sigma: Annotated[float, Meta(gt=0, le=1)] | None = None
    emit: Literal["relevant", "candidates"] = "relevant"
    backfill: bool = False
    query: Annotated[str, Meta(max_length=limits.QUERY_CHARACTERS)] = ""
    languages: Annotated[list[Language], Meta(max_length=limits.LANGUAGES)] = []
    owner: Name | None = None  # who may change it over HTTP
    shared_with: Names = []  # who else may read it and judge for it; "*" is every member


class Feedback(Struct, omit_defaults=True):
    """A reader's judgement. `relevant` is null to take it back."""

    profile_id: ProfileId
    doc_id: DocumentId
    relevant: bool | None
    document: Document | None = None
    scope: Literal["document", "star"] = "document"
    by: Name | None = None  # who judged


class Source(Struct, frozen=True, gc=False):
    """Where a document was read."""

    topic: str
    partition: int
    offset: int


class Star(Struct, frozen=True, gc=False):
    """The star that a document joined in the profile's cover."""

    center: DocumentId
    size: int
    role: Literal["center", "satellite"]


class Why(Struct, frozen=True, gc=False):
    """The matching terms as the text spells them, and the closest document judged relevant.

    `matches` has every entry of `always`, and every word or phrase of the query, that was found.
    """

    terms: list[str]
    like: DocumentId | None
    matches: list[str] = []


class Decision(Struct, frozen=True, gc=False):
    """What one profile made of one document."""

    id: str
    profile_id: str
    doc_id: DocumentId
    relevant: bool
    score: float
    novel: bool
    duplicate_of: str | None
    star: Star
    why: Why
    snippet: str
    title: str | None
    url: str | None
    time: Time | None
    meta: dict[str, Any] | None
    source: Source | None
    backfill: bool = False
    language: str | None = None
    reason: Reason | None = None


Message = TypeVar("Message")


def parse(value: object, shape: type[Message], *, thorough: bool = False) -> Message:
    """Check decoded JSON against a shape. Raises InvalidInput, which names the field.

    `thorough` also looks inside ready-made structs, and gives a copy that shares nothing with the caller.
    """
    if isinstance(value, dict) and shape is not Document and not value.keys().isdisjoint(DOCUMENTS_IN_MESSAGES):
        value = warned(message_fields(value))
    try:
        if thorough:
            return msgspec.json.decode(msgspec.json.encode(msgspec.convert(value, shape)), type=shape)
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError, TypeError, RecursionError) as error:
        raise InvalidInput(f"not a valid {shape.__name__.lower()}: {error}") from None
