"""A labelled corpus, analysed once, and the streams that are drawn from it."""

import codecs
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from benchmarks.labelled_corpora import read_rows, read_statements
from msgspec.structs import replace
from scipy.sparse import csr_array

from starsieve.messages.fields import FIELDS
from starsieve.stream.sheets import lay_out
from starsieve.text.analysis import analyse, unpack
from starsieve.text.pages import Page, accept
from starsieve.text.records import URL, WORD
from starsieve.text.weighting import ltc

LONG_TEXT = 400
LARGE_CLASS = 0.025  # of its corpus


@dataclass
class Corpus:
    name: str
    pages: list[Page]
    analyses: list[bytes]
    labels: dict[str, np.ndarray]  # a flag for each page
    statements: list[dict[str, str]]  # what the labels mean: in the corpus's language, and in English

    def __getitem__(self, rows: np.ndarray) -> "Corpus":
        labels = {label: members[rows] for label, members in self.labels.items()}
        return Corpus(
            self.name, [self.pages[i] for i in rows], [self.analyses[i] for i in rows], labels, self.statements
        )

    def rewritten(self, pages: list[Page]) -> "Corpus":
        return Corpus(self.name, pages, analyse(pages), self.labels, self.statements)

    @cached_property
    def embeddings(self) -> np.ndarray:
        found = unpack(self.analyses).documents["embedding"].astype(np.float32)
        found -= found.mean(axis=0)
        return found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-6)

    @cached_property
    def words(self) -> tuple[csr_array, list[tuple[int, int, int]]]:
        """TF-IDF weights, and for each column the page, start and length of an occurrence."""
        _, terms, starts = unpack(self.analyses)
        pages = np.repeat(np.arange(len(self.pages)), np.diff(starts))
        kept = (terms["kind"] != URL) & (terms["length"] > 1) & ((terms["kind"] == WORD) | (terms["length"] == 2))
        terms, pages = terms[kept], pages[kept]
        _, first, columns = np.unique(terms["term"], return_index=True, return_inverse=True)
        counts = csr_array((terms["count"].astype(np.float32), (pages, columns)), (len(self.pages), len(first)))
        return ltc(counts), np.stack([pages[first], terms["start"][first], terms["length"][first]], axis=1).tolist()

    def spelling(self, column: int) -> str:
        page, start, length = self.words[1][column]
        return lay_out([self.pages[page]]).joined.text[start : start + length]


@cache
def read_corpus(folder: Path) -> Corpus:
    rows = read_rows(folder.parent, folder.name)
    pages = [
        replace(
            accept({name: row[name] for name in row.keys() & FIELDS}),
            id=f"{folder.name} {number}",
            links=None,
            anchors=None,
        )
        for number, row in enumerate(rows)
    ]
    labels: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(rows), bool))
    for number, row in enumerate(rows):
        for label in row["labels"]:
            labels[label][number] = True
    names = {label: re.sub(r"[._-]", " ", label) for label in labels}
    statements = [names | read_statements(folder.parent, folder.name, in_english) for in_english in (False, True)]
    return Corpus(folder.name, pages, analyse(pages), dict(sorted(labels.items())), statements)


def draw_stream(corpus: Corpus, size: int, rng: np.random.Generator) -> Corpus:
    """Some of the corpus, in order: at times one class or a few, or thinned, or typical pages, or short texts."""
    keeping = np.ones(len(corpus.pages))
    large = [members for members in corpus.labels.values() if members.mean() > LARGE_CLASS]
    chance = rng.random()
    if chance < 0.2 and len(large) > 7:
        keeping *= np.any(rng.permutation(large)[: rng.integers(5, min(len(large), 12))], axis=0)
    elif 0.2 < chance < 0.32 and (whole := [members for members in large if members.sum() >= 400]):
        keeping *= whole[rng.integers(len(whole))]  # as the feeds of one trade are
    elif chance > 0.78:
        for members in large:
            if rng.random() < 0.4:
                keeping[members] = min(1, max(np.exp(rng.uniform(np.log(0.05), 0)), 30 / members.sum()))
    rows = np.flatnonzero(rng.random(len(keeping)) < keeping)
    if len(rows) > size:
        start = rng.integers(len(rows) - size)
        rows = rows[start : start + size] if rng.random() < 0.4 else np.sort(rng.choice(rows, size, replace=False))
    stream = corpus[rng.permutation(rows) if corpus.pages[0].time is None else rows]
    if rng.random() < 0.1 and large:
        stream = stream[np.flatnonzero(_is_typical(stream))]
    if np.median([len(page.text) for page in stream.pages]) > LONG_TEXT and rng.random() < 0.3:
        characters, titled = rng.choice([100, 200, 400]), rng.random() < 0.5
        return stream.rewritten([_cut(page, characters, titled) for page in stream.pages])
    return stream


def mixed(streams: list[Corpus], rng: np.random.Generator) -> Corpus:
    """Shuffled together. The labels are those of the first, and count in the others where these have them too."""
    labels = {
        label: np.concatenate([each.labels.get(label, np.zeros(len(each.pages), bool)) for each in streams])
        for label in streams[0].labels
    }
    pages, analyses = ([item for each in streams for item in getattr(each, name)] for name in ("pages", "analyses"))
    return Corpus(streams[0].name, pages, analyses, labels, streams[0].statements)[rng.permutation(len(pages))]


def disguised(corpus: Corpus) -> Corpus:
    """With its letters swapped, it stands in for a language that has no embeddings, stems or stop words."""
    pages = [
        Page(page.id, *(codecs.encode(part, "rot13") for part in (page.title, page.text))) for page in corpus.pages
    ]
    statements = [{label: codecs.encode(text, "rot13") for label, text in corpus.statements[0].items()}]
    return Corpus(corpus.name, pages, analyse(pages), corpus.labels, statements)


def _is_typical(stream: Corpus) -> np.ndarray:
    """Of one of its classes. Such pages alone make a stream whose topics stand well apart."""
    typical = np.zeros(len(stream.pages), bool)
    for members in filter(np.any, stream.labels.values()):
        closeness = stream.embeddings @ stream.embeddings[members].mean(axis=0)
        typical |= members & (closeness >= np.median(closeness[members]))
    return typical


def _cut(page: Page, characters: int, titled: bool) -> Page:
    start = 0 if titled else len(page.text) // 3
    return Page(page.id, page.title if titled else "", page.text[start : start + characters])
