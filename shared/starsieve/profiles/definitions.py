"""A profile as the reader wrote it, checked and read once."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from starsieve.errors import InvalidInput
from starsieve.messages import Document, DocumentId, Profile, limits, parse
from starsieve.profiles.facts import Excerpt, analyses_of_excerpts
from starsieve.query.conditions import compile_conditions
from starsieve.text.analysis import unpack
from starsieve.text.keywords import Keywords, read_keywords
from starsieve.text.pages import accept

ProfileLike = Profile | Mapping[str, Any]

ERASED_EXAMPLE = Document("erased", text="", meta={"erased": True})  # keeps a profile valid that has nothing else
WATCHED_WORDS = 32  # entries of a watch list, by which its matches are scored if there is nothing else


class Definition:
    """`lenient` is for a stored profile, which must open even if it would now be refused for its syntax."""

    def __init__(self, profile: Profile, lenient: bool = False) -> None:
        self.profile, self.id, self.conditions = profile, profile.id, compile_conditions(profile, lenient)

    @classmethod
    def checked(cls, given: ProfileLike, lenient: bool = False) -> Self:
        """Raises InvalidInput with the cause."""
        definition = cls(parse(given, Profile, thorough=True), lenient)
        analyses_of_excerpts(definition.examples + definition.counter_examples)
        keywords = definition.conditions.keywords
        # Format 1 knew only the stop words of English.
        if not (definition.asks_for_something() or (lenient and len(read_keywords(keywords, ["en"]).terms))):
            texts = [keywords, *(each.title + each.text for each in definition.examples)]
            cause = "has only stop words: use `always` to watch for them" if "".join(texts).strip() else "is empty"
            raise InvalidInput(
                f"profile {definition.id!r} needs `keywords`, `examples`, `query` or `always`, and {cause}"
            )
        return definition

    def asks_for_something(self) -> bool:
        profile = self.profile
        return bool(self.is_described or profile.always or self.conditions.query or ERASED_EXAMPLE in profile.examples)

    @cached_property
    def is_described(self) -> bool:
        """By keywords or examples. Otherwise only its query and its watch list bring it documents."""
        has_keywords = self.conditions.keywords and len(self.keywords.terms)
        return bool(has_keywords or len(unpack(analyses_of_excerpts(self.examples)).terms))

    @cached_property
    def wanted_words(self) -> str:
        conditions = self.conditions
        watched = "" if self.profile.examples else "\n".join(self.profile.always[:WATCHED_WORDS])
        return (conditions.keywords or conditions.wanted_words or watched)[: limits.KEYWORD_CHARACTERS]

    @cached_property
    def keywords(self) -> Keywords:
        return read_keywords(self.wanted_words, self.profile.languages)

    @cached_property
    def examples(self) -> list[Excerpt]:
        return [_read(example) for example in self.profile.examples if example != ERASED_EXAMPLE]

    @cached_property
    def counter_examples(self) -> list[Excerpt]:
        return [_read(example) for example in self.profile.counter_examples]

    @cached_property
    def json(self) -> bytes:
        """Profiles are compared by this, because to Python `1` is `true`."""
        return msgspec.json.encode(self.profile)

    def example(self, doc_id: DocumentId) -> Excerpt | None:
        return next((each for each in self.examples + self.counter_examples if str(each.id) == str(doc_id)), None)

    def without(self, doc_id: DocumentId) -> "Definition":
        kept = {
            field: [example for example in getattr(self.profile, field) if str(_read(example).id) != str(doc_id)]
            for field in ("examples", "counter_examples")
        }
        rest = Definition(replace(self.profile, **kept), lenient=True)
        return rest if rest.asks_for_something() else Definition(replace(rest.profile, examples=[ERASED_EXAMPLE]), True)


def check_profile(given: ProfileLike) -> Profile:
    """Make every check that a filter would. Raises InvalidInput with the cause."""
    return Definition.checked(given).profile


def keywords_of(profile: Profile) -> str:
    return profile.keywords if isinstance(profile.keywords, str) else "\n".join(profile.keywords)


def _read(example: Document | str) -> Excerpt:
    page = accept(Document(text=example) if isinstance(example, str) else example)
    return Excerpt.of(page, len(page.text))
