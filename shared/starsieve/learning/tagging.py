"""Keeps the latest lessons in a profile's graph, tagged as the reader judged them."""

from collections.abc import Sequence

import numpy as np

from starsieve.kernels.compiled import Records
from starsieve.learning.lessons import Lessons
from starsieve.matching import graph
from starsieve.matching.layout import JUDGED_VERTICES, REJECTED, RELEVANT, UNJUDGED, UNJUDGED_VERTICES, VERTEX
from starsieve.matching.matcher import Matcher
from starsieve.matching.pool import NO_SLOT
from starsieve.matching.table import Reader
from starsieve.profiles.facts import Excerpt, Judgement
from starsieve.stream.sheets import keys_of


class Tagger:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._table, self._pool = matcher, matcher.table, matcher.pool

    def tag(self, reader: Reader, lessons: Lessons, sigma: float, afresh: bool) -> None:
        """A vertex that no decision brought stays only as long as its lesson does."""
        beliefs, vertices, era = self._table.beliefs[reader.row], self._table.vertices(reader), reader.timeline.era
        standing = np.flatnonzero((np.array(lessons.serials) >= era) | (lessons.weights < 0))
        latest = standing[np.argsort(np.array(lessons.serials)[standing], kind="stable")][-JUDGED_VERTICES:].tolist()
        documents = [lessons.documents[row] for row in latest]
        relink, beliefs["sigma"] = beliefs["sigma"] != np.float32(sigma), sigma
        if len(vertices):
            taught = np.isin(vertices["key"], keys_of([each.id for each in lessons.documents]))
            stays = (vertices["slot"] != NO_SLOT) & (vertices["decided"] | (taught & (not afresh)))
            if relink or not stays.all():
                self.keep(reader, vertices[stays])
            self._table.vertices(reader)["judged"] = UNJUDGED
        self._tag(reader, documents, [lessons.weights[row] > 0 for row in latest])

    def tag_newest(self, reader: Reader, new: Sequence[Judgement]) -> None:
        """The oldest judged vertices give up their verdicts to make room."""
        new, vertices = new[-JUDGED_VERTICES:], self._table.vertices(reader)
        judged = np.flatnonzero(vertices["judged"])
        excess = max(len(judged) + len(new) - JUDGED_VERTICES, 0)
        vertices["judged"][judged[np.argsort(vertices["joined"][judged])[:excess]]] = UNJUDGED
        self._tag(reader, [each.document for each in new], [each.relevant for each in new])

    def recall_deliveries(self, reader: Reader) -> None:
        """Start an empty graph from the latest deliveries."""
        log = self._table.log_in_order(reader)
        if len(latest := log[log["slot"] != NO_SLOT][-UNJUDGED_VERTICES:]):
            rows = np.zeros(len(latest), VERTEX)
            rows["score"], rows[["tag", "delivered", "decided"]] = latest["score"], True
            self.insert(reader, self._pool.excerpts[latest["slot"]].tolist(), rows)

    def keep(self, reader: Reader, vertices: Records) -> None:
        """Link these vertices afresh, and no others."""
        activity = self._table.activity[reader.row]
        activity["links"], activity["centres"], activity["degrees"], activity["vertex_count"] = 0, 0, 0, 0
        self._add(reader, vertices)

    def insert(self, reader: Reader, documents: Sequence[Excerpt], rows: Records) -> None:
        """New vertices, which are given but for their place."""
        vectors = self._matcher.vectors_of(documents)
        rows["slot"] = [
            self._pool.put(each, vectors.documents[i : i + 1], vectors.entries) for i, each in enumerate(documents)
        ]
        rows["joined"] = -1
        self._add(reader, rows)

    def _tag(self, reader: Reader, documents: list[Excerpt], relevant: list[bool]) -> None:
        if not documents:
            return
        vertices, keys = self._table.vertices(reader), keys_of([each.id for each in documents])
        verdicts = np.where(relevant, RELEVANT, REJECTED)
        lesson, vertex = np.nonzero(keys[:, None] == vertices["key"])
        vertices["judged"][vertex] = verdicts[lesson]
        if len(lesson) < len(keys):
            absent = np.setdiff1d(np.arange(len(keys)), lesson)
            rows = np.zeros(len(absent), VERTEX)
            rows["judged"], rows["delivered"] = verdicts[absent], np.isin(keys[absent], self._table.log(reader)["key"])
            self.insert(reader, [documents[row] for row in absent.tolist()], rows)

    def _add(self, reader: Reader, rows: Records) -> None:
        matcher, table = self._matcher, self._table
        table.make_room(np.array([reader.row]), len(rows))
        sigma = table.beliefs["sigma"][reader.row]
        graph.add(
            self._pool.slots, matcher.focus, table.activity, reader.row, sigma, reader.vertices, rows, matcher.bits
        )
