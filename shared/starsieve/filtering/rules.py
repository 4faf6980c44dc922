"""From evidence to a verdict: the calibrated rule, the paper's rule, and what overrides both."""

import math

import numpy as np

from starsieve.filtering import graph
from starsieve.filtering.evidence import MATCH, NEAREST, RAW, amount
from starsieve.filtering.graph import ABSENT
from starsieve.filtering.layout import BALANCED, DELIVERED, KEYWORDS, QUERY, RELEVANT, RULE, UNJUDGED
from starsieve.filtering.network import Network, evaluate
from starsieve.filtering.similarity import SLOT, Shelf
from starsieve.filtering.traits import RELEVANT_COUNT
from starsieve.kernels.compiled import Floats, Hashes, Record, Records, step

# For precision, balanced and recall. At a third, a relevant delivery makes up for two wrong ones.
CUTS = np.array([0.6, 1 / 3, 1 / 6])
LOWEST_CUT = 0.12  # of the usual one
IGNORED_DELIVERIES = 8
LONGEST_WAIT = 3000  # documents
HOPELESS = 0.5  # of the cut. Below it the graph is not asked, and a candidate would only push better ones out of it
PLAIN_MATCH, PLAIN_WITH_MOST = 2.5, 0.5  # log odds by overlap; less will do with most of a short list
ECHO, ECHO_MARGIN = 0.45, 0.2


@step
def _probability(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


@step
def _cut(profile: Record, position: int) -> float:
    """Curiosity and impatience fade with the wrong deliveries that they cost, and if the reader judges none."""
    judged, deliveries = profile["relevant"] + profile["rejected"], profile["deliveries"] - profile["outdated"]
    ignored = max(deliveries - 8 * judged, 0) / IGNORED_DELIVERIES
    wrong = deliveries * (profile["rejected"] + 0.5) / (judged + 1)
    if profile["relevant"] and not profile["rejected"]:  # perhaps this reader says no by saying nothing
        wrong = 2.0 * (deliveries - judged)
    spent = wrong / profile["allowance"]
    hope, quiet = 1 / (1 + ignored**4 + spent**2), max(position - profile["last_delivery"], 0)
    lowered = (1 - hope * profile["curiosity"]) / (1 + hope * profile["impatience"] * min(quiet, LONGEST_WAIT))
    return CUTS[profile["favour"]] * max(lowered, LOWEST_CUT)  # type: ignore[no-any-return]


@step
def _has_several(evidence: Floats) -> bool:
    return evidence[MATCH + 1] > amount(1.5)  # type: ignore[no-any-return]


@step
def _overlap_odds(cosine: float, evidence: Floats) -> float:
    return 14 * cosine + 2 * evidence[MATCH] + 0.7 * _has_several(evidence) - 4.2  # type: ignore[no-any-return]


@step
def _plain_odds(evidence: Floats) -> float:
    """Log odds from the words alone, for a profile that has no traffic to compare with."""
    odds = min(_overlap_odds(max(evidence[RAW + KEYWORDS], evidence[RAW + QUERY]), evidence), 2.5)
    return odds + 4 * evidence[NEAREST] - 8 * max(evidence[NEAREST + 4] - 0.5 * evidence[NEAREST], 0.0)  # type: ignore[no-any-return]


@step
def _is_plain_match(profile: Record, evidence: Floats) -> bool:
    """Readers expect what is plainly about their keywords, until they have turned a few deliveries down."""
    odds = _overlap_odds(evidence[RAW + KEYWORDS], evidence)
    most = profile["keyword_size"] <= 5 and evidence[MATCH] >= 0.45 and _has_several(evidence)
    return profile["rejected"] < 3 and odds > (PLAIN_WITH_MOST if most else PLAIN_MATCH)


@step
def _is_hopeless(outcome: Record) -> bool:
    return outcome["score"] < HOPELESS * min(outcome["cut"], CUTS[BALANCED])  # type: ignore[no-any-return]


@step
def _bounded_by_echoes(odds: float, evidence: Floats) -> float:
    """A document that closely echoes a judged one, and no other, shares its fate: readers count on that."""
    relevant, rejected = evidence[NEAREST], evidence[NEAREST + 4]
    if relevant > max(ECHO, rejected + ECHO_MARGIN):
        return max(odds, 0.0)
    if rejected > max(ECHO, relevant + ECHO_MARGIN):
        return min(odds, -2.5)
    return odds


@step
def screen_out(
    profile: Record, position: int, screen: Network, evidence: Floats, units: Floats, outcome: Record
) -> None:
    """Set the outcome's cut, and turn it down if it is hopeless by the evidence that needs no graph."""
    outcome["cut"] = _cut(profile, position)
    if not (profile["by_stars"] or profile["naivety"] > 0 or outcome["watched"]):
        outcome["score"] = _probability(evaluate(screen, evidence[RAW:], units) + profile["correction"])
        if _is_hopeless(outcome) and not _is_plain_match(profile, evidence):
            outcome["stage"] = RULE


@step
def score(profile: Record, rule: Network, evidence: Floats, units: Floats, outcome: Record) -> None:
    odds = _plain_odds(evidence)
    if not profile["by_stars"]:
        odds += (1 - profile["naivety"]) * (evaluate(rule, evidence, units) - odds)
    outcome["odds"], odds = odds, odds + profile["correction"]
    if _is_plain_match(profile, evidence):
        odds = max(odds, 0.1)
    outcome["score"] = _probability(_bounded_by_echoes(odds, evidence))
    outcome["stage"] = DELIVERED if outcome["score"] > outcome["cut"] else RULE


@step
def enter(shelf: Shelf, profile: Record, vertices: Records, own: int, bits: Hashes, outcome: Record) -> int:
    """Insert the scored document, unless it is hopeless, and let the cover have its say. Gives its vertex or ABSENT."""
    if _is_hopeless(outcome) and not (
        own != ABSENT or profile["by_stars"] or profile["naivety"] > 0 or outcome["watched"]
    ):
        return ABSENT
    slot, relevant = shelf.focus.state[SLOT], outcome["stage"] == DELIVERED
    vertex = graph.join(profile, vertices, slot, shelf.documents[slot]["key"], own, bits, True)
    row = vertices[vertex]
    # The paper's rule starts from relevant documents. Until there is one, the keywords stand in.
    if profile["by_stars"] and profile["traits"][RELEVANT_COUNT] > 0:
        relevant, outcome["score"] = graph.vote(profile, vertices, vertex)
    if outcome["watched"] or row["judged"] != UNJUDGED:  # the latter is an update of a judged document
        relevant = outcome["watched"] or row["judged"] == RELEVANT
        outcome["score"] = 1.0 if relevant else 0.0
    row["score"], row["tag"], row["decided"] = outcome["score"], relevant, True
    outcome["stage"] = DELIVERED if relevant else RULE
    return vertex
