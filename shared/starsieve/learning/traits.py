"""How a profile's scores are spread over ordinary traffic, and what that says about the breadth of its topic."""

import math

import numpy as np

from starsieve.kernels.compiled import Floats, Longs, Record, Records, lean_kernel
from starsieve.learning.fitting import Fit
from starsieve.learning.keywords import Weighed
from starsieve.learning.lessons import Lessons
from starsieve.learning.linear import FIRST_BIAS
from starsieve.learning.rows import Rows
from starsieve.matching import layout
from starsieve.matching.features import soft, tail
from starsieve.matching.layout import BLEND, BROAD, KEYWORD_CLOSENESS, KEYWORDS, MIDDLE, NARROW, QUERY, SIMILARITY
from starsieve.text.keywords import Keywords
from starsieve.text.records import EMBEDDING_LENGTH

# What to expect of each score before there is traffic: its deviation, and its quantiles in such deviations.
USUAL_DEVIATIONS = np.array([0.15, 0.09, 0.11, 0.11, 0.12, 0.13, 0.025, 0.025, 0.04, 0.8], np.float32)
USUAL_QUANTILES = np.array([-0.1, 0.5, 1.0, 1.6, 2.2, 2.8, 3.4, 4.0, 4.6, 5.2], np.float32)
PRIOR_DOCUMENTS = 16
LEAST_DEVIATION = 0.15  # of the usual one; it keeps a z-score finite when next to nothing in the sample scores at all
MATCHES = 32  # the best by the keywords, which stand in for relevant documents


def scale(all_beliefs: Records, row: int, scores: Floats, sample: int) -> tuple[Floats, Floats]:
    """Fill in the last two scores, and how each is spread. Gives their skews, and each row's rank by each score."""
    beliefs, skews = all_beliefs[row], np.empty(layout.SCORES, np.float32)
    share = beliefs["embedding_share"]
    scores[SIMILARITY] = (1 - share) * scores[QUERY] + share * scores[layout.QUERY_CLOSENESS]
    _standardise(scores, sample, beliefs["means"], beliefs["deviations"], skews)
    quantiles = beliefs["means"][:, None] + beliefs["deviations"][:, None] * USUAL_QUANTILES
    if sample:
        above = layout.TAIL_SHARES * sample
        found = np.sort(scores[:, :sample], axis=1)[:, -1 - above.astype(np.intp)]
        quantiles += (found - quantiles) * (above * above / (above * above + 1) * sample / (sample + PRIOR_DOCUMENTS))
    beliefs["quantiles"] = np.maximum.accumulate(quantiles, axis=1)
    return skews, beliefs["quantiles"]


def ranks_of(beliefs: Record, scores: Floats, chosen: Longs) -> Floats:
    """By each score, as minus log2 of the share of traffic above."""
    ranks = np.empty((layout.SCORES, len(chosen)), np.float32)
    _rank(beliefs["quantiles"], beliefs["deviations"], scores, chosen, ranks)
    return ranks


def topic_traits(
    beliefs: Record,
    rows: Rows,
    fit: Fit,
    skews: Floats,
    keywords: Weighed,
    read: Keywords,
    lessons: Lessons,
    mean: Floats,
    likeness: float,
) -> Floats:
    sample, scores, background = rows.sample, fit.scores, rows.background
    wanted = sample + np.flatnonzero(lessons.weights > 0.1)[-64:]
    words = keywords.rows["weight"][keywords.commonest]
    counts = [
        len(wanted),
        np.count_nonzero(lessons.weights < -0.1),
        lessons.examples,
        len(words),
        sample / 64,
        background.mean_size,
    ]
    seen = rows.keyword_columns[keywords.commonest] < len(background.terms)
    hits = np.flatnonzero(scores[KEYWORDS, :sample])
    matches = hits[np.argsort(-scores[KEYWORDS, hits], kind="stable")[:MATCHES]]
    of_keywords = [
        read.known * bool(len(words)),
        float(read.terms["rarity"].mean()) / 100 if len(words) else 0,
        keywords.typicality,
        math.sqrt(np.square(mean).sum()) / EMBEDDING_LENGTH,
        np.square(words[seen]).sum(),
        (len(hits) / max(sample, 1)) ** 0.25,
    ]

    # Each guess at the topic: how tight it is, how far it has strayed, and how much of it its own centroid keeps.
    lengths = np.sqrt(np.square(fit.directions).sum(axis=1)) + 1e-9
    units = fit.directions / lengths[:, None]
    cosines = (units[:, None] * units).sum(axis=2)
    of_guesses = [cosines[NARROW, MIDDLE], cosines[MIDDLE, BROAD], cosines[NARROW, BROAD]]
    for kind, guess in enumerate(fit.guesses, NARROW):
        tightness = float(scores[kind, guess].sum()) / max(len(guess), 1)
        kept = ranks_of(beliefs, scores, guess[:: 1 + len(guess) // 32])[kind].sum() / max(
            len(guess[:: 1 + len(guess) // 32]), 1
        )
        of_guesses += [tightness, cosines[KEYWORD_CLOSENESS, kind], cosines[layout.QUERY_CLOSENESS, kind], kept / 4]

    # Where documents that are known or likely to be relevant rank by the other scores shows how deep the topic goes.
    by_matches, by_wanted = ranks_of(beliefs, scores, matches) / 4, ranks_of(beliefs, scores, wanted) / 4
    of_matches = by_matches[[KEYWORD_CLOSENESS, NARROW, MIDDLE, BROAD]].sum(axis=1) / max(len(matches), 1)
    of_wanted = by_wanted[[BLEND, KEYWORD_CLOSENESS, KEYWORDS, BROAD]].sum(axis=1) / max(len(wanted), 1)
    of_lessons = [by_wanted[BLEND].min(initial=4) * bool(len(wanted)), likeness]

    centres, degrees = background.stars
    of_stars = [0.0] * 4
    if len(fit.guesses[1]):
        sizes = np.bincount(centres, minlength=sample)
        for i, guess in enumerate(fit.guesses[1:]):
            inside = np.bincount(centres[guess], minlength=sample)
            of_stars[2 * i] = float((inside * inside / np.maximum(sizes, 1)).sum() / len(guess))
            of_stars[2 * i + 1] = math.sqrt(degrees[fit.guesses[i]].mean() / sample * 20)

    dense = slice(KEYWORD_CLOSENESS, BROAD + 1)
    spreads = [
        5 * beliefs["deviations"][dense],
        skews[dense],
        beliefs["quantiles"][
            [KEYWORD_CLOSENESS, KEYWORD_CLOSENESS, SIMILARITY, SIMILARITY, SIMILARITY], [3, 7, 2, 5, 8]
        ],
    ]
    parts = [
        np.sqrt(np.sqrt(np.array(counts) + 1)) - 1,
        of_keywords,
        of_guesses,
        of_matches,
        of_wanted,
        of_lessons,
        *spreads,
        of_stars,
    ]
    return np.concatenate(parts, dtype=np.float32)


@lean_kernel
def _standardise(scores: Floats, sample: int, means: Floats, deviations: Floats, skews: Floats) -> None:
    """Also fills in the blend, the last row."""
    for kind in range(len(scores)):
        total = squares = cubes = 0.0
        own = scores[kind]
        for i in range(sample):
            total += own[i]
        mean = (total + PRIOR_DOCUMENTS * FIRST_BIAS * (kind == layout.LINEAR)) / (sample + PRIOR_DOCUMENTS)
        for i in range(sample):
            squares += (own[i] - mean) ** 2
            cubes += (own[i] - mean) ** 3
        usual = USUAL_DEVIATIONS[kind] ** 2
        variance = (squares + PRIOR_DOCUMENTS * usual) / (sample + PRIOR_DOCUMENTS) + usual * LEAST_DEVIATION**2
        means[kind], deviations[kind] = mean, math.sqrt(variance)
        skews[kind] = soft(cubes / (sample + PRIOR_DOCUMENTS) / deviations[kind] ** 3)
        weight = layout.BLEND_WEIGHTS[kind] / deviations[kind]
        for i in range(scores.shape[1] if weight else 0):
            scores[BLEND, i] += (own[i] - means[kind]) * weight


@lean_kernel
def _rank(quantiles: Floats, deviations: Floats, scores: Floats, chosen: Longs, ranks: Floats) -> None:
    for kind in range(len(scores)):
        for i in range(len(chosen)):
            ranks[kind, i] = tail(quantiles[kind], deviations[kind], scores[kind, chosen[i]])
