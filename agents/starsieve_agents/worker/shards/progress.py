"""Counts what the decider does, for /metrics and the operations page."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.operations import Counts, Meter
from starsieve_agents.worker.shards.cohort import Forgetting, Turn


class _Unpublished(NamedTuple):
    position: int
    documents: int
    decisions: int
    journalled: float


class Progress:
    def __init__(self, name: str, metrics: Metrics, on_forgetting: Callable[[list[Forgetting]], object]) -> None:
        self.metrics, self.meter, self.funnel = metrics, Meter(name), Counts()
        self._on_forgetting = on_forgetting
        self._unpublished: deque[_Unpublished] = deque()
        self._counted = 0

    def decided(self, turn: Turn, position: int) -> None:
        if position <= self._counted:  # a lane that catches up sees documents that another has counted
            turn.funnel.documents = turn.funnel.repeats = 0
        self._counted = max(self._counted, position)
        self.funnel += turn.funnel
        for name in Counts.__struct_fields__:
            getattr(self.metrics, name).inc(getattr(turn.funnel, name))
        self.metrics.feedback.inc(turn.feedback)
        self.metrics.dead_letters.inc(turn.dead_letters)
        if turn.journalled is not None:
            self._unpublished.append(_Unpublished(position, turn.funnel.documents, turn.decisions, turn.journalled))
        if turn.forgettings:
            self._on_forgetting(turn.forgettings)

    def published(self, position: int | None) -> None:
        """All output up to this position is in Kafka; with None, all that there is."""
        while self._unpublished and (position is None or self._unpublished[0].position <= position):
            _, documents, decisions, journalled = self._unpublished.popleft()
            self.meter.record(documents, decisions, journalled)
            self.metrics.latency.observe(max(0.0, time.time() - journalled))
