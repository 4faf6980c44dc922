"""What speaks for and against a candidate, in terms that mean the same for any topic, stream and language."""

import math

import numpy as np

from starsieve.kernels.compiled import Floats, Record, Records, step
from starsieve.matching import layout
from starsieve.matching.graph import ABSENT
from starsieve.matching.layout import (
    BLEND,
    BLEND_WEIGHTS,
    DIRECTIONS,
    KEYWORDS,
    LEVELS,
    LINEAR,
    QUERY,
    SCORES,
    SIMILARITY,
)
from starsieve.matching.pool import Slots
from starsieve.matching.similarity import SIZE, Focus, fetch_unmeasured, measure, place_of
from starsieve.matching.words import Words, translation_of
from starsieve.stream.vectors import Vectors, closeness
from starsieve.text.records import FAMILY, IDENTIFIER

# Each score as it is, as a z-score, and as a share of the way to the top 64th of ordinary traffic.
RAW, STANDARD, REACH = range(0, 3 * SCORES, SCORES)
(
    SIMILARITY_RANK,  # among ordinary traffic
    LEVEL,  # the blend's rank
    COVERED,  # the share of the keywords' weight that the document has
    MATCHES,
    EARLY,  # how soon they come
    TOGETHER,  # the share of them that closely follow another
    LENGTH,
    KNOWN,
    NOVELTY,
    FOREIGN,
    ASKED_FOR,  # by the watch list, or by a query that stands alone
    NEAREST_RELEVANT,  # among the judged vertices: the similarity of the nearest, that of the second, and closeness
    _,
    CLOSEST_RELEVANT,
    NEAREST_REJECTED,
    _,
    CLOSEST_REJECTED,
    NEAREST_MISSED,
    PULL,
    CURVE,
    VERDICTS,  # six: the balance and the number of judgements below, near and above the document's level
) = range(3 * SCORES, 3 * SCORES + 21)
PACE = VERDICTS + 6  # six: how many deliveries there were, and how many of them were judged with each thumb
FEATURES = PACE + 6

QUANTILES = len(layout.TAIL_SHARES)
LEAD, NEAR = 150, 20  # characters
ONE = np.float32(1)  # Numba would take a plain number for a double


@step
def soft(value: float) -> float:
    """Near the identity around zero, and slow far from it."""
    root = math.sqrt(ONE + abs(np.float32(value))) - ONE
    return math.copysign(root + root, np.float32(value))


@step
def amount(count: float) -> float:
    """Stands in for a logarithm, which costs more and is not the same on every processor."""
    return math.sqrt(math.sqrt(np.float32(count) + ONE)) - ONE  # type: ignore[return-value]


@step
def bin_of(level: float) -> int:
    return min(int(level * layout.LEVELS_PER_BIT), LEVELS - 1)


@step
def tail(beliefs: Record, kind: int, score: float) -> float:
    """About minus log2 of the share of traffic that scores higher, by the similarity or by the blend."""
    below, quantiles, deviation = 0, beliefs["quantiles"][kind - SIMILARITY], beliefs["deviations"][kind]
    for i in range(QUANTILES):
        below += quantiles[i] < score
    if below == 0:
        return max(1 + (score - quantiles[0]) / deviation, 0.0)
    low = quantiles[below - 1]
    if below == QUANTILES:
        return below + soft((score - low) / deviation)
    return below + (score - low) / (quantiles[below] - low)  # type: ignore[no-any-return]


@step
def is_foreign(document: Record, beliefs: Record) -> bool:
    return document["language"] != beliefs["language"] and document["language"] != 0 and beliefs["language"] != 0  # type: ignore[no-any-return]


@step
def of_keywords(
    focus: Focus, vectors: Vectors, words: Words, document: Record, beliefs: Record, keywords: Records, features: Floats
) -> tuple[np.float32, bool]:
    """A keyword counts once: in any of its forms or, in another language, as its translation.

    Gives the part of the cosine that translations add, and whether an identifier is there only as its neighbour.
    """
    features[FOREIGN] = is_foreign(document, beliefs)
    cosine = covered = translated = early = np.float32(0)
    matches, together, best, before, has_family, has_identifier = 0, 0, 0, -1000, False, False
    for i in range(len(keywords)):
        keyword = keywords[i]
        place = place_of(focus, keyword["term"])
        has_identifier |= (place > 0) & (keyword["kind"] == IDENTIFIER)
        if keyword["kind"] == FAMILY:
            has_family |= place > 0
        elif focus.weights[place] > focus.weights[best]:
            best = place
        if i + 1 == len(keywords) or keywords[i + 1]["word"] != keyword["word"]:
            if best == 0 and features[FOREIGN] and keyword["row"]:
                best = translation_of(words, keyword["row"])
                translated += focus.weights[best] * keyword["weight"]
            if best:
                start = vectors.terms[vectors.sources[document["start"] + best - 1]]["start"]
                cosine += focus.weights[best] * keyword["weight"]
                covered += keyword["weight"] * keyword["weight"]
                early += keyword["weight"] * keyword["weight"] / np.float32(1 + start / LEAD)
                matches, together, best, before = matches + 1, together + (abs(start - before) <= NEAR), 0, start
    features[RAW + KEYWORDS], features[COVERED], features[MATCHES] = cosine, covered, amount(matches)
    features[EARLY], features[TOGETHER] = early, together / max(matches, 1)
    features[FOREIGN] *= covered < 0.99  # with every keyword there, the language no longer matters
    return translated, has_family and not has_identifier


@step
def of_scores(
    focus: Focus, document: Record, beliefs: Record, table: Records, translated: np.float32, features: Floats
) -> None:
    """Expects the raw scores by the keywords, by the query and by similarity. Translations count in each."""
    features[RAW + QUERY] += translated
    features[RAW + SIMILARITY] += translated * (1 - beliefs["embedding_share"])
    for score in range(DIRECTIONS):
        along = closeness(document["embedding"], beliefs["directions"][score])
        features[RAW + score] = along * beliefs["direction_lengths"][score]
    linear, mask = beliefs["bias"] + np.float32(layout.LINEAR_START * translated), np.uint32(len(table) - 1)
    for place in range(1, focus.state[SIZE] + 1):
        found = table[focus.terms[place] & mask]
        linear += focus.weights[place] * found["weight"] * np.float32(found["term"] == focus.terms[place])
    features[RAW + LINEAR] += linear
    features[RAW + BLEND], means, deviations = 0, beliefs["means"], beliefs["deviations"]
    for score in range(BLEND):
        features[RAW + BLEND] += (features[RAW + score] - means[score]) / deviations[score] * BLEND_WEIGHTS[score]
    for score in range(SCORES):
        above = features[RAW + score] - means[score]
        features[STANDARD + score] = soft(above / deviations[score])
        features[REACH + score] = min(max(above / beliefs["ways"][score], np.float32(-0.5)), np.float32(2.5))
    features[SIMILARITY_RANK] = tail(beliefs, SIMILARITY, features[RAW + SIMILARITY])
    features[LEVEL], features[RAW + BLEND] = tail(beliefs, BLEND, features[RAW + BLEND]), soft(features[RAW + BLEND])
    for score in (KEYWORDS, QUERY):  # small cosines matter most
        features[RAW + score] = math.sqrt(max(features[RAW + score], 0))
    features[LENGTH], features[KNOWN], features[NOVELTY] = (
        amount(document["size"]),
        document["known"],
        document["novelty"],
    )


@step
def of_lessons(pool: Slots, focus: Focus, document: Record, vertices: Records, features: Floats) -> tuple[int, int]:
    """Similarity to the judged vertices. Gives the closest relevant one, or ABSENT, and the document's own verdict."""
    features[NEAREST_RELEVANT : PULL + 1] = 0
    like, verdict, pull, push = ABSENT, layout.UNJUDGED, 0.0, 0.0
    for number in range(min(len(vertices), 4)):
        if vertices[number]["judged"] != layout.UNJUDGED:
            fetch_unmeasured(pool, focus, vertices[number]["slot"])
    for number in range(len(vertices)):
        vertex = vertices[number]
        if vertex["judged"] == layout.UNJUDGED:
            continue
        if vertex["key"] == document["key"]:
            verdict = vertex["judged"]
            continue
        similarity = measure(pool, focus, document, vertex["slot"])
        if vertex["judged"] == layout.RELEVANT:
            at, pull = NEAREST_RELEVANT, pull + similarity * similarity
            like = number if similarity > features[at] else like
            features[NEAREST_MISSED] = max(features[NEAREST_MISSED], similarity * (not vertex["delivered"]))
        else:
            at, push = NEAREST_REJECTED, push + similarity * similarity
        features[at + 1] = max(features[at + 1], min(features[at], similarity))
        features[at] = max(features[at], similarity)
        features[at + 2] = max(
            features[at + 2], closeness(document["embedding"], pool.documents[vertex["slot"]]["embedding"])
        )
    features[PULL] = (pull - push) / (pull + push + 0.02)
    return like, verdict


@step
def of_verdicts(beliefs: Record, activity: Record, features: Floats) -> None:
    """How documents that ranked below, near and above this one were judged, and how much the reader judges."""
    features[CURVE:] = 0
    if not beliefs["has_judgements"]:
        return
    level, verdicts = bin_of(features[LEVEL]), beliefs["verdicts"]
    bands = (0, max(level - 1, 0), min(level + 2, LEVELS), LEVELS)
    for band in range(3):
        rejected = verdicts[bands[band + 1], 0] - verdicts[bands[band], 0]
        relevant = verdicts[bands[band + 1], 1] - verdicts[bands[band], 1]
        features[VERDICTS + 2 * band] = (relevant - rejected) / (relevant + rejected + 2)
        features[VERDICTS + 2 * band + 1] = amount(max(relevant + rejected, 0))
    deliveries = max(activity["deliveries"] - beliefs["outdated"], 0)
    features[CURVE], features[PACE] = beliefs["curve"][level], amount(deliveries)
    for relevant in range(2):
        features[PACE + 1 + relevant] = math.sqrt(min(beliefs["judged"][1, relevant] / (deliveries + 2), 1.0))
        if beliefs["judged"][1, relevant] and not beliefs["judged"][1, 1 - relevant]:  # the rest may be the other kind
            features[PACE + 4 + relevant] = (2 * beliefs["judged"][1, relevant] - deliveries) / (deliveries + 4)
    features[PACE + 3] = amount(max(activity["deliveries"] - activity["last_judged"], 0))


@step
def similarity_of(beliefs: Record, document: Record, cosine: float, features: Floats) -> float:
    """What theta applies to: the cosine of the terms to the query, mixed with the closeness of the embeddings."""
    close = closeness(document["embedding"], beliefs["directions"][layout.QUERY_CLOSENESS])
    share = beliefs["embedding_share"]
    features[RAW + QUERY], features[RAW + SIMILARITY] = cosine, (1 - share) * cosine + share * close
    return features[RAW + SIMILARITY]  # type: ignore[no-any-return]
