"""Stable cluster ids: a cluster inherits the id of the recent cluster whose centroid it matches."""

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from starsieve.mfrc.topics import Signature, Topic, similarities
from starsieve.windows.messages import Trend

MATCHING_COSINE = 0.2  # in a few hundred headlines, nine in ten true matches lie above it
REMEMBERED_WINDOWS = 3  # a topic that skips a window or two keeps its id


class Tracked(Struct, frozen=True):
    id: int
    window: int  # when it was last seen
    size: int
    previous_size: int
    trend: Trend
    signature: Signature


class History(Struct, frozen=True):
    """All that one window hands to the next. It holds hashes of terms: no text and no document id."""

    window: int = 0
    last_id: int = 0
    clusters: list[Tracked] = []


def track(topics: list[Topic], history: History) -> History:
    """The history after one more window. Its first clusters are the given topics, in order."""
    window, last_id = history.window + 1, history.last_id
    cosines = similarities([topic.signature for topic in topics], [known.signature for known in history.clusters])
    gains = np.where(cosines >= MATCHING_COSINE, cosines, 0) ** 2  # one close match outweighs two loose ones
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    matches = {int(row): history.clusters[column] for row, column in pairs if gains[row, column]}
    present = []
    for row, topic in enumerate(topics):
        if known := matches.get(row):
            before = known.size if known.window == history.window else 0
            present.append(Tracked(known.id, window, topic.size, before, _trend(before, topic.size), topic.signature))
        else:
            last_id += 1
            present.append(Tracked(last_id, window, topic.size, 0, "new", topic.signature))
    taken = {cluster.id for cluster in present}
    absent = [c for c in history.clusters if c.id not in taken and window - c.window < REMEMBERED_WINDOWS]
    return History(window, last_id, present + absent)


def _trend(before: int, now: int) -> Trend:
    if now == before:
        return "steady"
    return "growing" if now > before else "shrinking"
