"""Notice that a reader now rejects what used to be typical, and asks for what used to be foreign."""

from collections.abc import Iterable
from itertools import islice, takewhile

from starsieve.profiles.facts import Judgement

WINDOW = 16  # the latest judgements
COMPARED = 200  # the ones before them
LEAST_KNOWN = 6  # relevant deliveries, to say what is typical
LEAST_SPURNED = 5


def drift_began(newest_first: Iterable[Judgement], era: int) -> int | None:
    """The serial of the first judgement of a new interest, if the latest ones show one."""
    judgements = (each for each in takewhile(lambda each: each.serial >= era, newest_first) if each.level is not None)
    latest = list(islice(judgements, WINDOW))
    if not any(each.relevant and each.score is None for each in latest):
        return None
    levels = sorted(
        each.level or 0 for each in islice(judgements, COMPARED) if each.relevant and each.score is not None
    )
    if len(levels) < LEAST_KNOWN:
        return None
    spurned, foreign = [], []
    for each in latest:
        if (each.level or 0) >= levels[len(levels) // 5]:
            if each.relevant:
                break
            spurned.append(each.serial)
        elif each.relevant and each.score is None and (each.level or 0) < levels[0]:
            foreign.append(each.serial)
    return min(spurned + foreign) if len(spurned) >= LEAST_SPURNED and foreign else None
