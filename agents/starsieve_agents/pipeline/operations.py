"""Figures for the operations page: each process measures its own, and any of them adds them up."""

import operator
import time
from collections import deque

from msgspec import Struct
from msgspec.structs import astuple

from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Summary
from starsieve.windows.messages import OpenWindow

SPAN = 120  # seconds of throughput that are kept
RATE_SPAN = 10
LATENCY_SAMPLES = 2000
COSTLIEST = 10


class Second(Struct):
    time: int
    documents: int = 0
    decisions: int = 0


class FunnelCounts(Struct):
    """The funnel since the process started: documents, repeats among them, pairs that passed theta, deliveries."""

    documents: int = 0
    repeats: int = 0
    candidates: int = 0
    deliveries: int = 0

    @classmethod
    def of(cls, sieve: Filter) -> "FunnelCounts":
        return cls(*(getattr(sieve.funnel, name) for name in cls.__struct_fields__))

    def __add__(self, other: "FunnelCounts") -> "FunnelCounts":
        return FunnelCounts(*map(operator.add, astuple(self), astuple(other)))

    def __sub__(self, other: "FunnelCounts") -> "FunnelCounts":
        return FunnelCounts(*map(operator.sub, astuple(self), astuple(other)))


class ShardStatus(Struct):
    shard: int
    profiles: int
    position: int
    snapshot_time: float | None


class ProcessStatus(Struct):
    name: str
    shards: list[ShardStatus]
    funnel: FunnelCounts
    input_lag: int  # records not yet journalled, in the partitions that this process reads
    journal_lag: int  # entries not yet applied
    throughput: list[Second]
    latency_p50: float | None  # seconds from the journal to published decisions
    latency_p99: float | None
    input_expired: int  # records that their topic deleted before they were read, since the deployment began
    open_window: OpenWindow | None = None


class Operations(Struct):
    time: float
    documents_per_second: float
    decisions_per_second: float
    throughput: list[Second]
    input_lag: int
    input_expired: int
    journal_lag: int
    latency_p50: float | None
    latency_p99: float | None
    funnel: FunnelCounts
    profiles: int
    costliest: list[Summary]
    dead_letters: int
    open_window: OpenWindow | None
    processes: list[ProcessStatus]


class Meter:
    """One process's recent throughput and latency."""

    def __init__(self) -> None:
        self._seconds: deque[Second] = deque(maxlen=SPAN)
        self._latencies: deque[float] = deque(maxlen=LATENCY_SAMPLES)

    def record(self, documents: int, decisions: int, journalled: float) -> None:
        """Call when an entry's output is published. `journalled` is the entry's time."""
        now = time.time()
        if not self._seconds or self._seconds[-1].time != int(now):
            self._seconds.append(Second(int(now)))
        self._seconds[-1].documents += documents
        self._seconds[-1].decisions += decisions
        if documents:
            self._latencies.append(max(0.0, now - journalled))

    def read(self) -> tuple[list[Second], float | None, float | None]:
        """The throughput, and the median and 99th percentile of the latency."""
        latencies = sorted(self._latencies)
        p50, p99 = (latencies[int(share * len(latencies))] if latencies else None for share in (0.5, 0.99))
        return list(self._seconds), p50, p99


def add_up(processes: list[ProcessStatus], summaries: list[Summary], dead_letters: int) -> Operations:
    """Every process sees every document, but only its own profiles: so documents are a maximum and the rest a sum."""
    now = time.time()
    seconds = {moment: Second(moment) for moment in range(int(now) - SPAN, int(now))}
    funnel = FunnelCounts()
    for process in processes:
        for own in process.throughput:
            if total := seconds.get(own.time):
                total.documents = max(total.documents, own.documents)
                total.decisions += own.decisions
        funnel.documents = max(funnel.documents, process.funnel.documents)
        funnel.repeats = max(funnel.repeats, process.funnel.repeats)
        funnel.candidates += process.funnel.candidates
        funnel.deliveries += process.funnel.deliveries
    throughput = list(seconds.values())
    return Operations(
        time=now,
        documents_per_second=sum(second.documents for second in throughput[-RATE_SPAN:]) / RATE_SPAN,
        decisions_per_second=sum(second.decisions for second in throughput[-RATE_SPAN:]) / RATE_SPAN,
        throughput=throughput,
        input_lag=sum(process.input_lag for process in processes),
        input_expired=max((process.input_expired for process in processes), default=0),
        journal_lag=max((process.journal_lag for process in processes), default=0),
        latency_p50=max((one.latency_p50 for one in processes if one.latency_p50 is not None), default=None),
        latency_p99=max((one.latency_p99 for one in processes if one.latency_p99 is not None), default=None),
        funnel=funnel,
        profiles=len(summaries),
        costliest=sorted(summaries, key=lambda summary: -summary.candidates)[:COSTLIEST],
        dead_letters=dead_letters,
        open_window=next((one.open_window for one in processes if one.open_window), None),
        processes=processes,
    )
