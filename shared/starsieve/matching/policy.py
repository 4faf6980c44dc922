"""From a probability to a delivery: the cut, and exploration below it."""

from starsieve.kernels.compiled import Record, kernel, step
from starsieve.matching.layout import BY_EXPLORING, BY_SCORE, DELIVERED, RULE

# At a third, a relevant delivery makes up for two wrong ones.
CUTS = {"precision": 0.6, "balanced": 1 / 3, "recall": 1 / 6}
LOWEST_CUT = 0.2  # of the usual one
IGNORED_DELIVERIES = 8
LONGEST_WAIT = 3000  # documents


@kernel
def lowering(beliefs: Record, activity: Record, position: int) -> float:
    """The share of the cut that exploration asks for.

    Curiosity and impatience fade with the wrong deliveries that they cost, and if the reader judges none.
    """
    rejected, relevant = beliefs["judged"][1, 0], beliefs["judged"][1, 1]
    judged, deliveries = relevant + rejected, activity["deliveries"] - beliefs["outdated"]
    ignored = max(deliveries - 8 * judged, 0) / IGNORED_DELIVERIES
    wrong = deliveries * (rejected + 0.5) / (judged + 1)
    if relevant and not rejected:  # perhaps this reader says no by saying nothing
        wrong = 2.0 * (deliveries - judged)
    spent = wrong / beliefs["allowance"]
    hope = 1 / (1 + ignored * ignored * ignored * ignored + spent * spent)
    quiet = min(max(position - activity["last_delivery"], 0), LONGEST_WAIT)
    return max((1 - hope * beliefs["curiosity"]) / (1 + hope * beliefs["impatience"] * quiet), LOWEST_CUT)


@step
def choose(beliefs: Record, activity: Record, position: int, explores: bool, outcome: Record) -> None:
    if outcome["score"] > beliefs["cut"]:
        outcome["stage"], outcome["reason"] = DELIVERED, BY_SCORE
    elif explores and outcome["score"] > beliefs["cut"] * lowering(beliefs, activity, position):
        outcome["stage"], outcome["reason"] = DELIVERED, BY_EXPLORING
    else:
        outcome["stage"] = RULE
