"""Changes to a profile's facts: a judgement, its undoing, and an erasure. The trainer then fits what follows."""

import numpy as np
from msgspec.structs import replace

from starsieve.errors import UnknownDocument
from starsieve.learning.trainer import Trainer
from starsieve.matching.layout import DELIVERY, RELEVANT
from starsieve.matching.matcher import Matcher
from starsieve.matching.pool import NO_SLOT
from starsieve.matching.table import Reader
from starsieve.messages import DocumentId, Feedback
from starsieve.profiles.drift import drift_began
from starsieve.profiles.facts import JUDGED_CHARACTERS, JUDGEMENTS, Drift, Excerpt, Judgement, has_aged
from starsieve.stars.bits import members
from starsieve.stream.sheets import key_of
from starsieve.text.pages import Page

FEW = 100  # judgements, which are quick to fit
ERASED = np.zeros((), DELIVERY)
ERASED["slot"] = NO_SLOT


class FactKeeper:
    def __init__(self, matcher: Matcher, trainer: Trainer) -> None:
        self._matcher, self._trainer = matcher, trainer
        self._stream, self._table, self._pool = matcher.stream, matcher.table, matcher.pool

    def find(self, reader: Reader, doc_id: DocumentId) -> Excerpt | None:
        """The most that is held of a document."""
        if held := self._stream.find(doc_id):
            return Excerpt.of(held.page, JUDGED_CHARACTERS, held.analysis)
        if judgement := reader.judgements.get(str(doc_id)):
            return judgement.document
        if example := reader.definition.example(doc_id):
            return Excerpt.of(example.page(), JUDGED_CHARACTERS)
        key, vertices = key_of(doc_id), self._table.vertices(reader)
        if (place := self._table.latest_place(reader, key)) is not None:
            excerpt: Excerpt = self._pool.excerpts[reader.log["slot"][place]]
            # The pool may have more of it for another profile's sake, which must make no difference.
            return excerpt.aged() if has_aged(place, int(self._table.activity["deliveries"][reader.row])) else excerpt
        slots = vertices["slot"][vertices["key"] == key]
        return self._pool.excerpts[slots[0]] if len(slots) else None

    def enter(self, reader: Reader, feedback: Feedback, page: Page | None, by: str | None) -> None:
        name, whole_star = str(feedback.doc_id), feedback.scope == "star"
        document = Excerpt.of(page, JUDGED_CHARACTERS) if page else self.find(reader, feedback.doc_id)
        if document is None:
            raise UnknownDocument(
                f"profile {feedback.profile_id!r} does not hold document {feedback.doc_id!r}: "
                "it never came, or lies too far back. Send the `document` with the feedback"
            )
        if feedback.relevant is None:
            self._take_back(reader, name, whole_star)
            return
        if name not in reader.judgements or reader.judgements[name].relevant != feedback.relevant:
            self._append(reader, [document], feedback.relevant, None, by)
        if whole_star and (star := self.star_of(reader, feedback.doc_id, feedback.relevant)):
            self._append(reader, star, feedback.relevant, name, by)

    def star_of(self, reader: Reader, doc_id: DocumentId, relevant: bool) -> list[Excerpt]:
        """The document's neighbours that lack this verdict. Examples stay as they were given."""
        vertices = self._table.vertices(reader)
        links = self._table.activity["links"][reader.row]
        star = [
            each for own in np.flatnonzero(vertices["key"] == key_of(doc_id)) for each in vertices[members(links[own])]
        ]
        ids = [self._pool.ids[each["slot"]] for each in star if each["judged"] != (RELEVANT if relevant else -RELEVANT)]
        return [found for each in ids if not reader.definition.example(each) and (found := self.find(reader, each))]

    def erase(self, doc_id: DocumentId) -> None:
        """A change of interest that the document helped to show stands."""
        name, key = str(doc_id), key_of(doc_id)
        is_held = key in self._pool.slots.documents["key"]
        for reader in self._table.by_id.values():
            is_example, vertices, log = (
                reader.definition.example(doc_id),
                self._table.vertices(reader),
                self._table.log(reader),
            )
            if not (
                is_example or name in reader.judgements or (is_held and (key in log["key"] or key in vertices["key"]))
            ):
                continue
            vertices["slot"][vertices["key"] == key], log[log["key"] == key] = NO_SLOT, ERASED
            self._trainer.tagger.keep(reader, vertices[vertices["slot"] != NO_SLOT])
            reader.judgements = {
                other: replace(each, through=None) if each.through == name else each
                for other, each in reader.judgements.items()
                if other != name
            }
            reader.timeline.examples.pop(name, None)
            if is_example:
                reader.definition = reader.definition.without(doc_id)
            self._trainer.refit(reader)

    def _append(
        self, reader: Reader, documents: list[Excerpt], relevant: bool, through: str | None, by: str | None
    ) -> None:
        timeline, judgements, activity = reader.timeline, reader.judgements, self._table.activity[reader.row]
        levels = self._matcher.try_vectors(reader, self._matcher.vectors_of(documents))["level"].tolist()
        new, surprising = [], False
        for document, level in zip(documents, levels, strict=True):
            score = self._table.delivered_score(reader, key_of(document.id))
            new.append(
                Judgement(
                    timeline.serial, document, relevant, self._stream.position, score, round(level, 2), through, by
                )
            )
            surprising |= judgements.pop(str(document.id), None) is not None or score is None
            judgements[str(document.id)] = new[-1]
            timeline.serial += 1
        while len(judgements) > JUDGEMENTS:
            del judgements[next(iter(judgements))]
        activity["last_judged"] = activity["deliveries"]
        # A correction takes effect at once, unless it is one of a great many that come together.
        alone = len(judgements) <= FEW or self._table.beliefs["fitted"][reader.row] < self._stream.position
        self._trainer.learn(reader, new, urgent=self._note_drift(reader) or (surprising and alone))

    def _take_back(self, reader: Reader, name: str, whole_star: bool) -> None:
        gone = [
            other for other, each in reader.judgements.items() if other == name or (whole_star and each.through == name)
        ]
        serials, drifts = [reader.judgements.pop(other).serial for other in gone], reader.timeline.drifts
        if drifts and any(drifts[-1].first <= serial <= drifts[-1].last for serial in serials):
            drifts.pop()
            self._note_drift(reader)
        if gone:
            self._trainer.refit(reader)

    def _note_drift(self, reader: Reader) -> bool:
        timeline = reader.timeline
        first = drift_began(reversed(reader.judgements.values()), timeline.era)
        if first is not None:
            deliveries = int(self._table.activity["deliveries"][reader.row])
            timeline.drifts.append(Drift(first, timeline.serial - 1, deliveries, self._stream.position))
        return first is not None
