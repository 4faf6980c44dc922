"""What a reader's judgements say about the reader, and about how well the scores have fitted."""

import math

from starsieve.filtering.evidence import amount, bin_of
from starsieve.filtering.layout import DELIVERIES, LEVELS, RELEVANT, UNJUDGED
from starsieve.kernels.compiled import Floats, Record, Records, lean_kernel, step

REMEMBERED = 400  # verdicts count for less the further back they lie, and beyond this for nothing
CORRECTED_BY = 200  # the latest deliveries
SURE = 0.75  # deliveries above this say little about the cut
STIFFNESS = 1.5  # the precision of the prior on the correction


@lean_kernel
def take_stock(profiles: Records, row: int, judgements: Records, scratch: Floats) -> None:
    """Fill in the profile's counts, `habits` and `verdicts`. `scratch` has nine places."""
    profile = profiles[row]
    verdicts, habits = profile["verdicts"], profile["habits"]
    verdicts[:], scratch[:] = 0, 0
    relevant = rejected = missed = 0
    since_turn = profile["deliveries"] - profile["outdated"] if profile["outdated"] else len(judgements)
    for i in range(len(judgements) - 1, -1, -1):
        judgement, age = judgements[i], relevant + rejected
        wanted = judgement["judged"] == RELEVANT
        if not judgement["delivered"]:
            missed += wanted
        elif age < since_turn:
            relevant, rejected = relevant + wanted, rejected + (not wanted)
            if age < REMEMBERED:
                verdicts[bin_of(judgement["level"]) + 1, int(wanted)] += 1 - age / REMEMBERED
            for span in range(3):  # the last 4, 16 and 64
                if age < 4 << 2 * span:
                    scratch[span] += 1
                    scratch[3 + span] += 1 if wanted else -1
                    scratch[6 + span] += wanted - judgement["score"]
        if judgement["turns"]:
            break
    for level in range(LEVELS):
        for wanted in range(2):
            verdicts[level + 1, wanted] += verdicts[level, wanted]
    profile["relevant"], profile["rejected"] = relevant, rejected
    habits[0], habits[1], habits[2] = amount(relevant), amount(rejected), amount(missed)
    for span in range(3):
        habits[3 + span] = scratch[3 + span] / (scratch[span] + 1)
    habits[6], habits[7] = scratch[7] / (scratch[1] + 4), scratch[8] / (scratch[2] + 4)


@step
def _shift(profile: Record, log: Records, unjudged: float) -> float:
    """The shift of log odds that best explains the latest doubtful deliveries, with this verdict on unjudged ones."""
    shift, deliveries = 0.0, profile["deliveries"]
    for _ in range(3):
        surplus, spread = -STIFFNESS * shift, STIFFNESS
        for back in range(1, min(deliveries - profile["outdated"], CORRECTED_BY) + 1):
            delivery = log[(deliveries - back) % DELIVERIES]
            found = unjudged if delivery["judged"] == UNJUDGED else 1.0 * (delivery["judged"] == RELEVANT)
            if delivery["score"] < SURE and delivery["key"] != 0 and not math.isnan(found):
                expected, weight = 1 / (1 + math.exp(-delivery["odds"] - shift)), 1 - back / (CORRECTED_BY + 1)
                surplus += weight * (found - expected)
                spread += weight * expected * (1 - expected)
        shift += min(max(surplus / spread, -1.0), 1.0)
    return shift


@lean_kernel
def correction(profiles: Records, row: int, log: Records) -> float:
    """What the judged deliveries call for, as far as the reader can be trusted to have judged a fair sample.

    It is at least what they call for whatever the unjudged ones were. So one button alone cannot drive a profile to
    flood or to fall silent.
    """
    profile = profiles[row]
    rarer = min(profile["relevant"], profile["rejected"])
    trust = rarer / (rarer + 0.5)
    fair = trust * _shift(profile, log, math.nan)
    return min(max(fair, _shift(profile, log, 0.0)), _shift(profile, log, 1.0))
