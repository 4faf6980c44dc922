"""Cluster pages by all of their views at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral

import numpy as np

from starsieve.errors import InvalidInput
from starsieve.mfrc import default
from starsieve.mfrc.construction import construct_features
from starsieve.mfrc.furniture import without_furniture
from starsieve.mfrc.kmeans import combine_linearly
from starsieve.mfrc.names import METHODS, MOST_CLUSTERS, PAPER_VIEWS
from starsieve.mfrc.partition import Partition
from starsieve.mfrc.selection import ITERATIONS, chi_square, information_gain, select_features
from starsieve.mfrc.topics import Topic, describe
from starsieve.mfrc.views import View, count_content, default_views, read_views, user_views
from starsieve.text.analyser import TermCounts
from starsieve.text.pages import DocumentLike, Page, accept
from starsieve.text.weighting import ltc


class Clustering:
    """`labels` has one integer for each of `pages`. Cluster 0 is the largest, and no label is skipped."""

    def __init__(self, pages: list[Page], partition: Partition, content: TermCounts) -> None:
        self._partition, self._content = _largest_first(partition), content
        self.pages = pages
        self.labels: list[int] = self._partition.labels.tolist()
        self.k = max(self.labels, default=-1) + 1
        total = sum(partition.weights.values())
        self.view_weights = {name: weight / total for name, weight in partition.weights.items()}

    @cached_property
    def topics(self) -> list[Topic]:
        """Keywords, typical pages and the views' shares, by label."""
        return describe(self._partition, self._content, self.pages)

    def __repr__(self) -> str:
        return f"<Clustering of {len(self.pages)} pages into {self.k} clusters>"


def cluster_pages(
    pages: Iterable[DocumentLike],
    k: int | None = None,
    seed: int = 0,
    method: str = "reinforced",
    views: Sequence[str] | None = None,
) -> Clustering:
    """Cluster into k groups, or choose k. Identical pages are never parted, so there may be fewer. Raises InvalidInput.

    `views` names the feature types to use, the leading one first: by default, all that the pages have.

    >>> texts = ["wheat harvest", "oil price", "wheat harvest fails", "oil price soars", "wheat and harvest news"]
    >>> clustering = cluster_pages([{"text": text} for text in texts], k=2)
    >>> clustering.labels, clustering.topics[1].keywords[:2]
    ([0, 1, 0, 1, 0], ['oil', 'price'])
    """
    if method not in METHODS:
        raise InvalidInput(f"`method` must be one of {', '.join(METHODS)}, not {method!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise InvalidInput(f"`seed` must be a whole number from 0 up, not {seed!r}")
    accepted = [accept(page) for page in pages]
    check_k(k, len(accepted))
    # The paper's methods see the pages as they are.
    read = without_furniture(accepted) if method == "reinforced" else accepted
    content = count_content(read)
    if isinstance(views, str):
        views = [views]
    names = views or (default_views(read, content) if method == "reinforced" else [*PAPER_VIEWS, *user_views(read)])
    if found := read_views(read, content, names) if accepted else []:
        return Clustering(accepted, cluster_views(found, k, seed, method), content)
    if views and accepted:
        raise InvalidInput(f"no page has anything in the views asked for: {', '.join(views)}")
    return Clustering(accepted, Partition(np.zeros(len(accepted), np.int64), {}, {}), content)


def check_k(k: int | None, pages: int) -> None:
    if k is not None and not (isinstance(k, Integral) and 1 <= k <= MOST_CLUSTERS):
        raise InvalidInput(f"`k` must be a whole number from 1 to {MOST_CLUSTERS:,}, not {k!r}")
    if k is not None and 0 < pages < k:
        raise InvalidInput(f"`k` is {k}, which is more than the number of pages, {pages}")


def cluster_views(views: Sequence[View], k: int | None, seed: int, method: str) -> Partition:
    """The clustering step alone."""
    if method == "reinforced":
        return default.cluster(views, k, seed)
    if any(view.embeddings is not None for view in views):
        raise InvalidInput(f"the view 'embedding' needs the method 'reinforced', not {method!r}")
    k, rng = k or default.choose_k(views, seed), np.random.default_rng(seed)
    vectors = {view.name: ltc(view.counts) for view in (views[:1] if method == "single" else views)}
    if method == "fc":
        return next(islice(construct_features(vectors, k, rng), ITERATIONS - 1, None)).result
    if method in ("fs-ig", "fs-chi"):
        return select_features(vectors, k, rng, information_gain if method == "fs-ig" else chi_square)
    return combine_linearly(vectors, dict.fromkeys(vectors, 1 / len(vectors)), k, rng)


def _largest_first(partition: Partition) -> Partition:
    used, firsts, inverse, sizes = np.unique(
        partition.labels, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.lexsort((firsts, -sizes))
    votes = {name: scores[:, used[order]] for name, scores in partition.votes.items()}
    return Partition(np.argsort(order)[inverse], partition.weights, votes)
