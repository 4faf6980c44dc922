"""Brings stored profiles into a filter: exactly as they were, or rebuilt from their facts."""

from collections.abc import Mapping
from functools import cached_property

from starsieve.errors import InvalidInput, UnreadableState
from starsieve.learning.thresholds import DEFAULT_SIGMA
from starsieve.learning.trainer import Trainer
from starsieve.matching.matcher import Matcher
from starsieve.matching.table import Reader
from starsieve.messages import Profile
from starsieve.profiles.definitions import Definition
from starsieve.storage.derived_parts import DerivedParts
from starsieve.storage.fact_parts import FactLoader, Facts, read_facts
from starsieve.storage.format_1 import OldProfile
from starsieve.storage.parts import format_of
from starsieve.stream.sheets import keys_of
from starsieve.text.pages import Page


class Loader:
    """Good until the filter's next event. Each method raises UnreadableState before it has changed anything."""

    def __init__(self, matcher: Matcher, trainer: Trainer, fingerprint: str) -> None:
        self._matcher, self._trainer, self._table = matcher, trainer, matcher.table
        self._facts, self.derived = FactLoader(matcher), DerivedParts(matcher, fingerprint)

    def resume(self, parts: Mapping[str, bytes]) -> tuple[Reader, bool]:
        """Also says whether the profile goes on exactly, which it does if its parts have this fingerprint."""
        facts = self._read(parts)
        if "definition" not in parts or not (derived := self.derived.read(parts)):
            return self.rebuild(facts), False
        reader = self._place(Definition(facts.profile, lenient=True), facts)
        self.derived.install(reader, derived)
        self._matcher.enlist(reader)
        return reader, True

    def adopt(self, parts: Mapping[str, bytes]) -> Reader:
        return self.rebuild(self._read(parts))

    def salvage(self, profile: Profile, parts: Mapping[str, bytes]) -> Reader:
        return self.rebuild(OldProfile(parts, self._texts, profile).facts())

    def rebuild(self, facts: Facts) -> Reader:
        try:
            definition = Definition.checked(facts.profile, lenient=True)
        except InvalidInput as error:
            raise UnreadableState(f"the stored profile {facts.profile.id!r} is not valid: {error}") from None
        reader = self._place(definition, facts)
        self._table.activity["last_delivery"][reader.row] = self._matcher.stream.position
        self._table.beliefs["sigma"][reader.row] = DEFAULT_SIGMA
        self._trainer.tagger.recall_deliveries(reader)
        self._trainer.refit(reader)
        return reader

    def _read(self, parts: Mapping[str, bytes]) -> Facts:
        is_old = 1 in (format_of(parts, "spec"), format_of(parts, "state"))
        return OldProfile(parts, self._texts).facts() if is_old else read_facts(parts)

    def _place(self, definition: Definition, facts: Facts) -> Reader:
        reader = self._matcher.place(definition)
        self._facts.install(reader, facts)
        self._table.changed[reader.row] = True
        return reader

    @cached_property
    def _texts(self) -> dict[int, Page]:
        stream = self._matcher.stream
        pages = [held.page for held in stream.sample + stream.held()]
        return dict(zip(keys_of([page.id for page in pages]).tolist(), pages, strict=True))
