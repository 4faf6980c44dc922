"""A digital library that organises itself by topic."""

from collections.abc import Callable, Container, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

from msgspec import structs

from starsieve.errors import InvalidInput, StarsieveError
from starsieve.messages import Document, DocumentId, Profile, parse
from starsieve.organiser import saved, views
from starsieve.organiser.collection import Collection
from starsieve.organiser.identity import came_as, same_content, set_apart
from starsieve.organiser.level import Level
from starsieve.organiser.paths import write_path
from starsieve.organiser.topics import OTHER
from starsieve.text.pages import DocumentLike, Page, accept

EXAMPLES = 5
EXAMPLE_CHARACTERS = 20_000
# Term weights and sigma that were chosen on fewer documents than this are chosen again with every addition.
SETTLED = 20


class UnknownTopic(StarsieveError, LookupError):
    """No topic has this path."""


class Added(NamedTuple):
    new: int
    updated: int
    unchanged: int


class Library:
    """A topic is named by its path: `[2, 1]` is topic 1 inside topic 2, and `[]` the whole library. Not thread-safe.

    >>> texts = ["wheat harvest rain", "wheat harvest exports", "rocket launch orbit", "rocket launch delay"]
    >>> library = Library({"id": number, "text": text} for number, text in enumerate(texts))
    >>> [(topic.number, topic.keywords[:2]) for topic in library.view().topics]
    [(1, ['wheat', 'harvest']), (2, ['rocket', 'launch'])]
    >>> library.remove_cluster([1]), len(library)
    (2, 2)
    """

    _top: Level
    _organised_at: int  # how many documents it had when term weights and sigma were chosen

    def __init__(self, documents: Iterable[DocumentLike] = ()) -> None:
        self.changed = True  # since it was opened or saved
        self.zoomed = False  # into a level that is not in the file yet
        self._organise(list(_kept_apart(map(_page, documents), lambda page: None).values()))

    @classmethod
    def open(cls, path: str | PathLike[str], most_bytes: int | None = None) -> Self:
        """Raises UnreadableState, or OSError. `most_bytes` bounds what a stranger's file may unpack to."""
        library = cls.__new__(cls)
        library.changed = library.zoomed = False
        library._top, library._organised_at = saved.read(Path(path), most_bytes)
        return library

    def save(self, path: str | PathLike[str]) -> None:
        saved.write(Path(path), self._top, self._organised_at)
        self.changed = self.zoomed = False

    def __len__(self) -> int:
        return len(self._top.collection)

    def add(self, documents: Iterable[DocumentLike], replace: bool | Container[DocumentId] = True) -> Added:
        """Add Files. Once the library has doubled, it is organised afresh.

        A document replaces the one that has its id only if `replace` is true, or holds that id. Otherwise both are
        kept, as are different documents with one id in one call: the later one's id gets a mark such as `~3f2a…`.
        """
        collection, given = self._top.collection, list(map(_page, documents))

        def holder(page: Page) -> Page | None:
            replacing = replace if isinstance(replace, bool) else page.id in replace
            return self.document(page.id) if page.id in collection and not replacing else None

        pages = _kept_apart(given, holder).values()
        fresh = [page for page in pages if page.id not in collection or page != self.document(page.id)]
        if replaced := [collection.row(page.id) for page in fresh if page.id in collection]:
            collection.remove(replaced)
        if fresh and (self._organised_at < SETTLED or len(collection) + len(fresh) >= 2 * self._organised_at):
            self._organise([*collection.pages.values(), *fresh])
        else:
            collection.append(fresh)
            self._top.update(collection.rows())
        self.changed |= bool(fresh)
        return Added(len(fresh) - len(replaced), len(replaced), len(given) - len(fresh))

    def remove_cluster(self, path: Sequence[int]) -> int:
        """Remove a topic's documents, and say how many they were. The other topics stay as they are."""
        return self._remove(self._parent(path).members(path[-1]).tolist())

    def remove_document(self, doc_id: DocumentId) -> None:
        """Raises UnknownDocument."""
        self._remove([self._top.collection.row(doc_id)])

    def erase(self, doc_id: DocumentId) -> int:
        """Remove every document that came with this id, and say how many they were."""
        return self._remove([row for row, page in self._top.collection.pages.items() if came_as(page, doc_id)])

    def reorganise(self) -> None:
        """Choose term weights, sigma and topics again. Topics get new numbers."""
        self._organise(list(self._top.collection.pages.values()))
        self.changed = True

    def view(self, path: Sequence[int] = ()) -> views.View:
        """The topics inside a topic. Zoom In appends a number to the path; Zoom Out drops one."""
        return views.view(self._level(path), list(path))

    def topic(self, path: Sequence[int]) -> views.Topic:
        return next(topic for topic in views.view(self._parent(path), []).topics if topic.number == path[-1])

    def titles(
        self,
        path: Sequence[int] = (),
        *,
        topic: int | None = None,
        search: str = "",
        offset: int = 0,
        limit: int | None = None,
    ) -> views.Titles:
        """The documents of a level, or of one of its topics, most typical first. They hold every word of `search`."""
        level = self._level(path) if topic is None else self._parent([*path, topic])
        return views.titles(level, topic, search, offset, limit)

    def document(self, doc_id: DocumentId) -> Page:
        """Raises UnknownDocument."""
        return self._top.collection.pages[self._top.collection.row(doc_id)]

    def profile(self, path: Sequence[int], profile_id: str) -> Profile:
        """Follow this topic: a profile of its keywords and its most typical documents."""
        topic = self.topic(path)
        if topic.number == OTHER:
            raise InvalidInput(f"topic {write_path(path)} holds the documents that resemble no topic")
        pages = [self.document(title.id) for title in self.titles(path[:-1], topic=path[-1], limit=EXAMPLES).items]
        examples = [Document(page.id, page.title or None, page.text[:EXAMPLE_CHARACTERS]) for page in pages]
        profile = parse({"id": profile_id, "keywords": " ".join(topic.keywords)}, Profile)
        return structs.replace(profile, examples=examples)

    def _remove(self, rows: list[int]) -> int:
        if rows:
            collection = self._top.collection
            collection.remove(rows)
            self._top.update(collection.rows())
            self._organised_at = min(self._organised_at, len(collection))
            self.changed = True
        return len(rows)

    def _organise(self, pages: Sequence[Page]) -> None:
        collection = Collection(pages)
        self._top = Level.organise(collection, collection.rows())
        self._organised_at = len(pages)

    def _level(self, path: Sequence[int]) -> Level:
        return self._zoom(self._parent(path), path[-1]) if path else self._top

    def _parent(self, path: Sequence[int]) -> Level:
        """The level that holds the topic."""
        if not path:
            raise UnknownTopic("name a topic, such as 2 or 2.1")
        level = self._top
        for depth, number in enumerate(path, 1):
            if number not in level.numbers:
                raise UnknownTopic(f"the library has no topic {write_path(path[:depth])}")
            if depth < len(path):
                level = self._zoom(level, number)
        return level

    def _zoom(self, level: Level, number: int) -> Level:
        self.zoomed |= number not in level.below
        return level.zoom(number)


def _page(document: DocumentLike) -> Page:
    """A library needs no links."""
    return structs.replace(accept(document), links=None, content_link_count=0)


def _kept_apart(pages: Iterable[Page], holder: Callable[[Page], Page | None]) -> dict[str, Page]:
    """By id. `holder` gives the document that has a page's id already, and must keep it."""
    by_id: dict[str, Page] = {}
    for page in pages:
        other = holder(page) or by_id.get(str(page.id))
        if other and not same_content(page, other):
            page = set_apart(page)
        by_id[str(page.id)] = page
    return by_id
