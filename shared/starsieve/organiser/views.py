"""What a reader sees of a level: topics with their keywords, and titles."""

import numpy as np
from msgspec import Struct

from starsieve.kernels.compiled import Floats, Longs
from starsieve.messages import DocumentId
from starsieve.mfrc.labels import CANDIDATES, choose_keywords
from starsieve.mfrc.topics import heading
from starsieve.organiser.collection import widened
from starsieve.organiser.level import Level
from starsieve.organiser.topics import OTHER, unit


class Title(Struct):
    id: DocumentId
    title: str
    url: str | None
    topic: int


class Titles(Struct):
    items: list[Title]
    total: int


class Topic(Struct):
    """Topic 0 holds the documents that resemble no topic."""

    number: int
    size: int
    keywords: list[str]  # summarise it
    distinctive: list[str]  # tell it from its siblings
    typical: Title
    similar: dict[int, float]  # the cosine between its centroid and each sibling's
    can_zoom: bool


class View(Struct):
    path: list[int]
    size: int
    sigma: float
    keywords: list[str]  # summarise the level
    topics: list[Topic]


def view(level: Level, path: list[int]) -> View:
    sizes = np.bincount(level.numbers, minlength=level.count)
    numbers = sorted(np.flatnonzero(sizes).tolist(), key=lambda number: (number == OTHER, -sizes[number]))
    centroids = unit(level.sums).toarray()
    cosines = centroids @ centroids.T
    ranked = by_typicality(level)
    described = []
    for number in numbers:
        siblings = [other for other in numbers if other != number]
        members = ranked[level.numbers[ranked] == number]
        margins = centroids[number] - centroids[siblings].max(axis=0, initial=0)
        described.append(
            Topic(
                number=number,
                size=int(sizes[number]),
                keywords=_strongest(level, centroids[number], members),
                distinctive=_strongest(level, margins, members),
                typical=_title(level, members[0]),
                similar={other: round(float(cosines[number, other]), 3) for other in siblings},
                can_zoom=level.can_zoom(number),
            )
        )
    summary = _strongest(level, np.asarray(level.sums.sum(axis=0), np.float32), ranked)
    return View(path, len(level.rows), round(level.sigma, 3), summary, described)


def by_typicality(level: Level) -> Longs:
    """Places in the level: every topic's most typical document, then every topic's next, and so on."""
    centroids = widened(unit(level.sums), len(level.collection.words))
    documents = level.collection.vectors[level.rows]
    closeness = (documents @ centroids.T.toarray())[np.arange(len(level.rows)), level.numbers]
    order = np.lexsort((-closeness, level.numbers))
    numbers = level.numbers[order]
    ranks = np.arange(len(order)) - np.searchsorted(numbers, numbers)
    return order[np.lexsort((numbers, numbers == OTHER, ranks))]


def titles(level: Level, topic: int | None, search: str, offset: int, limit: int | None) -> Titles:
    places = by_typicality(level)
    if topic is not None:
        places = places[level.numbers[places] == topic]
    if words := search.casefold().split():
        pages = (level.collection.pages[row] for row in level.rows[places].tolist())
        texts = (f"{page.title}\n{page.text}".casefold() for page in pages)
        places = places[np.fromiter((all(word in text for word in words) for text in texts), np.bool_)]
    return Titles([_title(level, place) for place in places[offset:][:limit]], len(places))


def _title(level: Level, place: int) -> Title:
    page = level.collection.pages[int(level.rows[place])]
    return Title(page.id, heading(page) or str(page.id), page.url, int(level.numbers[place]))


def _strongest(level: Level, weights: Floats, places: Longs) -> list[str]:
    """Whole words for the heaviest terms. `places` are those of the documents, most typical first."""
    columns = np.flatnonzero(weights > 0)
    merits: dict[str, float] = {}
    for column in columns[np.argsort(-weights[columns], kind="stable")[:CANDIDATES]].tolist():
        merits.setdefault(level.collection.words[column], float(weights[column]))
    pages = (level.collection.pages[int(row)] for row in level.rows[places])
    return choose_keywords(merits, (f"{page.title}\n{page.text}" for page in pages))
