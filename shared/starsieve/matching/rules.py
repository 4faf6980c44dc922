"""What delivers or refuses a document whatever its probability. A rule names itself, and leaves the score alone."""

from starsieve.kernels.compiled import Floats, Record, step
from starsieve.matching import layout
from starsieve.matching.features import (
    CLOSEST_REJECTED,
    CLOSEST_RELEVANT,
    COVERED,
    NEAREST_REJECTED,
    NEAREST_RELEVANT,
    PULL,
)
from starsieve.matching.layout import DELIVERED, REJECTED, RELEVANT

ECHO, ECHO_MARGIN = 0.4, 0.2
ABOUT_THE_REST = 0.8  # with this much of the keywords, a document may name an identifier's neighbour in passing
PLAINLY, SURE = 0.4, 0.8
BENEFIT_OF_THE_DOUBT = 3  # rejections, at which a query's matches are held to half the cut


@step
def _echoed(features: Floats, verdict: int) -> int:
    """The verdict on the document itself, or on one that it closely echoes while it echoes no other."""
    relevant, rejected = features[NEAREST_RELEVANT], features[NEAREST_REJECTED]
    if verdict == layout.UNJUDGED and max(relevant, rejected) > max(ECHO, min(relevant, rejected) + ECHO_MARGIN):
        return RELEVANT if relevant > rejected else REJECTED
    return verdict


@step
def _spoken_against(beliefs: Record, features: Floats, score: float) -> bool:
    """It is more like what was rejected: plainly so, or with a low score as well."""
    rejections, confirmations = (
        beliefs["judged"][0, 0] + beliefs["judged"][1, 0],
        beliefs["judged"][0, 1] + beliefs["judged"][1, 1],
    )
    nearer = features[NEAREST_REJECTED] > features[NEAREST_RELEVANT]
    closer = features[CLOSEST_REJECTED] > features[CLOSEST_RELEVANT]
    if nearer and closer and features[PULL] < -PLAINLY and min(rejections, confirmations) >= 2 and score < SURE:
        return True
    return (nearer or closer) and score < beliefs["cut"] * rejections / (rejections + BENEFIT_OF_THE_DOUBT)  # type: ignore[no-any-return]


@step
def overrule(beliefs: Record, features: Floats, verdict: int, has_neighbour: bool, outcome: Record) -> None:
    """The outcome comes in with the policy's choice. `verdict` is the reader's own on this document, if any."""
    echoed = verdict if beliefs["by_stars"] else _echoed(features, verdict)
    if outcome["watched"]:
        outcome["stage"], outcome["reason"] = DELIVERED, layout.BY_WATCH_LIST
    elif echoed == REJECTED:
        outcome["stage"] = layout.ECHO
    elif beliefs["query_alone"]:
        refused = echoed != RELEVANT and _spoken_against(beliefs, features, outcome["score"])
        outcome["stage"], outcome["reason"] = layout.RULE if refused else DELIVERED, layout.BY_QUERY
    elif has_neighbour and beliefs["names_identifiers"] and features[COVERED] < ABOUT_THE_REST and verdict != RELEVANT:
        outcome["stage"] = layout.NEIGHBOUR
    elif echoed == RELEVANT and outcome["stage"] != DELIVERED:
        outcome["stage"], outcome["reason"] = DELIVERED, layout.BY_EXPLORING
