"""Counts what the deciders do, for /metrics and the operations page."""

import logging
import time
from collections import deque
from typing import NamedTuple

from starsieve.windows.messages import OpenWindow
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.pipeline.deciding.cohort import Turn
from starsieve_agents.pipeline.operations import FunnelCounts, Meter

log = logging.getLogger(__name__)


class _Unpublished(NamedTuple):
    position: int
    documents: int
    decisions: int
    journalled: float


class Progress:
    def __init__(self, metrics: Metrics) -> None:
        self.metrics, self.meter, self.funnel = metrics, Meter(), FunnelCounts()
        self._unpublished: deque[_Unpublished] = deque()
        self._counted = 0
        self.open_window: OpenWindow | None = None  # if this process runs the clusterer

    def decided(self, turn: Turn) -> None:
        if turn.position <= self._counted:  # a cohort that catches up sees documents that another has counted
            turn.funnel.documents = turn.funnel.repeats = 0
        self._counted = max(self._counted, turn.position)
        self.funnel += turn.funnel
        for name in FunnelCounts.__struct_fields__:
            getattr(self.metrics, name).inc(getattr(turn.funnel, name))
        output = [decided for of_shard in turn.output.values() for decided in of_shard]
        self.metrics.feedback.inc(turn.feedback)
        self.metrics.dead_letters.inc(sum(len(decided.dead_letters) for decided in output))
        if turn.journalled is not None:
            decisions = sum(len(decided.decisions) for decided in output)
            self._unpublished.append(_Unpublished(turn.position, turn.funnel.documents, decisions, turn.journalled))
        for topic, partition, start, end in turn.gaps:
            self.metrics.input_expired.labels(topic).inc(end - start)
            log.error(
                "Input was lost: offsets %d to %d of %s, partition %d, expired before they were read",
                *(start, end - 1, topic, partition),
            )

    def published(self, position: float) -> None:
        """All output up to this position is out."""
        while self._unpublished and self._unpublished[0].position <= position:
            _, documents, decisions, journalled = self._unpublished.popleft()
            self.meter.record(documents, decisions, journalled)
            self.metrics.latency.observe(max(0.0, time.time() - journalled))
