"""Sets aside an event that raises in the decider. It is found on copies, so the decider itself never fails.

Which profiles go without the event depends on the event and on each profile alone. So every worker, and every replay,
sets it aside in the same way.
"""

import logging

from starsieve_agents.pipeline.deciding.decider import Decider, shard_of
from starsieve_agents.pipeline.journal import Entry, profile_of, set_aside
from starsieve_agents.pipeline.ports import Decided

log = logging.getLogger(__name__)


def apply_carefully(decider: Decider, entry: Entry) -> list[dict[int, Decided]]:
    outputs, trial = [], None
    for event in entry.events:
        step, trial = Entry(entry.time, [event]), trial or decider.copy()
        if (error := _failure(trial, step)) is None:
            outputs.append(decider.apply(step))
        else:
            log.error("An event is set aside as a dead letter", exc_info=error)
            outputs += _apply_around(decider, step, error)
            trial = None
    return outputs


def _apply_around(decider: Decider, step: Entry, error: Exception) -> list[dict[int, Decided]]:
    (event,) = step.events
    if (profile_id := profile_of(event)) is not None:
        return [decider.refuse(shard_of(profile_id, decider.shard_count), set_aside(event, error), step.time)]
    if not (
        culprits := {} if _failure(decider.copy([]), step) else _culprits(decider, step, decider.sieve.profile_ids())
    ):
        return [decider.refuse(0, set_aside(event, error), step.time)]
    with decider.without(culprits):
        outputs = [decider.apply(step)]
    for profile_id, cause in culprits.items():
        refusal = set_aside(event, cause, f" for the profile {profile_id!r}")
        outputs.append(decider.refuse(shard_of(profile_id, decider.shard_count), refusal, step.time))
    return outputs


def _culprits(decider: Decider, step: Entry, profile_ids: list[str]) -> dict[str, Exception]:
    """By bisection."""
    if not profile_ids or (error := _failure(decider.copy(profile_ids), step)) is None:
        return {}
    if not (half := len(profile_ids) // 2):
        return {profile_ids[0]: error}
    return _culprits(decider, step, profile_ids[:half]) | _culprits(decider, step, profile_ids[half:])


def _failure(trial: Decider, step: Entry) -> Exception | None:
    try:
        trial.apply(step)
    except MemoryError:
        raise
    except Exception as error:
        return error
    return None
