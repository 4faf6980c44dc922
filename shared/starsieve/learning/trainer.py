"""Makes a profile's beliefs and the tags of its graph follow from its facts and the common state."""

import math
from bisect import bisect_left

import numpy as np

from starsieve.kernels.compiled import Floats, Records
from starsieve.learning import scales, thresholds, traits
from starsieve.learning.background import Background
from starsieve.learning.fitting import fit
from starsieve.learning.keywords import weigh_keywords
from starsieve.learning.lessons import Lessons, lessons_of
from starsieve.learning.rows import Rows, round_to_bytes
from starsieve.learning.tagging import Tagger
from starsieve.learning.verdicts import count_verdicts, fill_reader_traits
from starsieve.matching import layout
from starsieve.matching.matcher import NEVER, Matcher, blank_outcomes
from starsieve.matching.network import project
from starsieve.matching.policy import CUTS
from starsieve.matching.similarity import similarities_among
from starsieve.matching.table import Reader
from starsieve.profiles.definitions import Definition
from starsieve.profiles.facts import Judgement
from starsieve.stream.recent import analyses_of
from starsieve.stream.stream import SAMPLE, next_boundary
from starsieve.stream.vectors import Vectors
from starsieve.text.keywords import read_keywords

COMPARED = 16  # the latest relevant documents, whose similarities give sigma
YOUNG = 32  # documents of a stream
LONGEST_REST = 1_000_000  # documents between two fits of a profile that gets no feedback, or up to twice that
STAGGER = 512  # documents between the turns in which those fits are made: each turn cuts a batch in two


class Trainer:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._stream, self._table = matcher, matcher.stream, matcher.table
        self.tagger = Tagger(matcher)
        self._background: Background | None = None
        self.fits = 0

    @property
    def background(self) -> Background:
        """Made when first needed, from what stands still between two boundaries."""
        if self._background is None:
            sample = self._stream.sample
            self._background = Background(
                self._matcher.batch([held.page for held in sample], analyses_of(sample)).vectors
            )
        return self._background

    def forget_background(self) -> None:
        self._background = None

    def define(self, reader: Reader, definition: Definition) -> None:
        """Take in a new or edited definition. What it says anew belongs to the reader's present interest."""
        old, timeline = reader.definition, reader.timeline
        if definition.wanted_words != old.wanted_words:
            timeline.keywords = timeline.serial
        if timeline.serial:
            known = {
                str(each.id): timeline.examples.get(str(each.id), 0) for each in old.examples + old.counter_examples
            }
            names = [str(each.id) for each in definition.examples + definition.counter_examples]
            timeline.examples = {name: known.get(name, timeline.serial) for name in names}
        if not len(reader.terms):
            self._table.activity["last_delivery"][reader.row] = self._stream.position
        reader.definition = definition
        self.refit(reader, afresh=True)

    def catch_up(self) -> None:
        """Fit again the profiles whose term statistics and sample are long out of date."""
        if self._stream.position >= self._matcher.next_fit:
            due = self._table.beliefs["due"]
            for reader in self._table.at(np.flatnonzero((due > 0) & (due <= self._stream.position))):
                self.refit(reader, afresh=True)
            self._matcher.next_fit = int(due[due > 0].min(initial=NEVER))

    def learn(self, reader: Reader, new: list[Judgement], urgent: bool) -> None:
        """After new judgements. The graph and the counts follow at once; a long list is fitted anew every 4%."""
        beliefs = self._table.beliefs[reader.row]
        beliefs["unlearned"] += len(new)
        is_first_of_its_kind = not beliefs["judged"][:, int(new[0].relevant)].any()
        if urgent or is_first_of_its_kind or beliefs["unlearned"] >= min(len(reader.judgements) / 25, 64):
            self.refit(reader)
        else:
            count_verdicts(
                beliefs,
                reader.timeline,
                new,
                np.array([each.level or 0 for each in new], np.float32),
                self._deliveries(reader),
            )
            self._take_stock(reader)
            self.tagger.tag_newest(reader, new)

    def refit(self, reader: Reader, afresh: bool = False) -> None:
        """`afresh` also makes anew the vertices that only an example or feedback brought."""
        matcher, beliefs, profile = self._matcher, self._table.beliefs[reader.row], reader.definition.profile
        lessons = lessons_of(reader)
        self.fits += 1
        self._take_settings(reader, lessons)
        vectors = matcher.vectors_of(lessons.documents)
        similarities = self._similarities(vectors, lessons)
        scores = self._fit(reader, lessons, vectors, float(similarities.sum()) / max(len(similarities), 1))

        beliefs["judged"], beliefs["verdicts"] = 0, 0
        first = lessons.examples + bisect_left(lessons.serials[lessons.examples :], reader.timeline.era)
        if first < len(lessons.weights):
            levels = np.empty(len(lessons.weights) - first, np.float32)
            scales.rank(beliefs, layout.BLEND, scores[layout.BLEND, self.background.size + first :], levels)
            count_verdicts(
                beliefs,
                reader.timeline,
                lessons.judgements[first - lessons.examples :],
                levels,
                self._deliveries(reader),
            )
        self._take_stock(reader)
        thresholds.set_exploration(
            matcher.model, profile, beliefs, self.background.size, self._deliveries(reader), matcher.units
        )
        beliefs["theta"] = self._theta(reader, lessons, vectors, scores[layout.SIMILARITY])
        beliefs["unlearned"], beliefs["fitted"], beliefs["due"] = 0, self._stream.position, self._next_fit(reader)
        matcher.enlist(reader)
        sigma = profile.sigma or thresholds.automatic_sigma(profile.rule, similarities)
        self.tagger.tag(reader, lessons, sigma, afresh)

    def _theta(self, reader: Reader, lessons: Lessons, vectors: Vectors, similarities: Floats) -> float:
        definition, matcher = reader.definition, self._matcher
        if definition.profile.theta is not None:
            return definition.profile.theta
        if not (definition.is_described or (reader.timeline.era and not definition.conditions.query)):
            return math.inf  # only its query and its watch list bring it documents
        latest = lessons.relevant[np.argsort(np.array(lessons.serials)[lessons.relevant], kind="stable")][-COMPARED:]
        missed = [
            row
            for row in latest.tolist()
            if row < lessons.examples or lessons.judgements[row - lessons.examples].score is None
        ]
        chosen = vectors._replace(documents=vectors.documents[missed])
        sample = self.background
        of_sample, held_out = similarities[: sample.size], similarities[sample.size :]
        tried = matcher.try_vectors(reader, chosen)["similarity"] if missed else held_out[:0]
        judged = held_out[lessons.relevant[lessons.relevant >= lessons.examples]]
        soundings = blank_outcomes(thresholds.sounded(of_sample), reader.row)
        matcher.try_vectors(reader, sample.vectors, soundings)
        beliefs, activity = self._table.beliefs[reader.row], self._table.activity[reader.row]
        least = thresholds.promising_score(beliefs, activity, self._stream.position)
        taught = sample.rows_of(vectors.documents["key"].copy())  # these say nothing of how new documents will score
        promising = (soundings["score"] > least) & (soundings["page"][:, None] != taught).all(axis=1)
        return thresholds.automatic_theta(beliefs, sample.size, promising, judged, tried)

    def _take_settings(self, reader: Reader, lessons: Lessons) -> None:
        definition, beliefs, drifts = reader.definition, self._table.beliefs[reader.row], reader.timeline.drifts
        profile = definition.profile
        beliefs["cut"], beliefs["favours_recall"] = CUTS[profile.favour], profile.favour == "recall"
        position = self._stream.position
        if position < YOUNG and any(each.position > position for each in lessons.judgements):
            # Taught in another stream, it cannot yet tell its own topic from what all documents here have in common.
            beliefs["cut"] = thresholds.SURE
        beliefs["keeps_candidates"], beliefs["emits_candidates"] = profile.rule == "star", profile.emit == "candidates"
        beliefs["by_stars"] = profile.rule == "star" and (lessons.weights > 0).any()
        beliefs["query_alone"] = definition.conditions.query and not definition.is_described
        beliefs["embedding_share"] = thresholds.EMBEDDING_SHARE * (profile.theta is None)
        beliefs["has_lessons"], beliefs["outdated"] = len(lessons.weights), drifts[-1].deliveries if drifts else 0

    def _fit(self, reader: Reader, lessons: Lessons, vectors: Vectors, likeness: float) -> Floats:
        """Gives the scores of the sample and of the lessons, each as it would be if that document had not taught."""
        beliefs, statistics = self._table.beliefs[reader.row], self._stream.statistics
        read = reader.definition.keywords if lessons.keyword_weight else read_keywords("")
        keywords = weigh_keywords(read, statistics)
        rows = Rows(self.background, vectors, keywords.rows["term"])
        fitted = fit(rows, keywords, lessons)
        self._table.attach(
            reader,
            "terms",
            np.concatenate([fitted.query.view(np.int64), fitted.table.view(np.int64)]).view(layout.TERM),
        )
        self._table.attach(reader, "keywords", keywords.rows)
        beliefs["query_size"], beliefs["bias"] = len(fitted.query), fitted.bias
        beliefs["names_identifiers"] = keywords.names_identifiers
        beliefs["language"] = int.from_bytes(read.language.encode()[:4], "little")
        lengths = np.array(list(map(round_to_bytes, fitted.directions, beliefs["directions"])))
        lengths[layout.NARROW :] = lengths[layout.NARROW :] > 1e-6
        beliefs["direction_lengths"] = lengths * (lengths > 1e-6)
        scales.set_scales(beliefs, fitted.scores, rows.sample)
        found = traits.topic_traits(beliefs, rows, fitted.scores, keywords, read, lessons, likeness)
        beliefs["traits"][: layout.TOPIC_TRAITS] = found
        return fitted.scores

    def _similarities(self, vectors: Vectors, lessons: Lessons) -> Floats:
        latest = lessons.relevant[-COMPARED:]
        found = np.empty(len(latest) * max(len(latest) - 1, 0) // 2, np.float32)
        similarities_among(self._matcher.focus, vectors.documents, vectors.entries, latest, found)
        return found

    def _take_stock(self, reader: Reader) -> None:
        beliefs: Records = self._table.beliefs[reader.row]
        fill_reader_traits(beliefs, reader.timeline, reversed(reader.judgements.values()), self._deliveries(reader))
        project(self._matcher.model.relevance.traits, beliefs["traits"], self._matcher.units)
        beliefs["context"] = self._matcher.units[0, : layout.FIRST_UNITS]
        self._table.changed[reader.row] = True

    def _deliveries(self, reader: Reader) -> int:
        return int(self._table.activity["deliveries"][reader.row])

    def _next_fit(self, reader: Reader) -> int:
        """Whenever a young stream has grown by half. Later seldom, and not for all profiles at once."""
        boundary = self._stream.boundary
        if boundary < SAMPLE:
            return next_boundary(min(max(boundary + boundary // 2, 4), SAMPLE) - 1)
        spread = 1 + int(self._table.names[reader.row, 1], 16) % 1024 / 1024
        return boundary + int(spread * min(16 * boundary, LONGEST_REST)) // STAGGER * STAGGER
