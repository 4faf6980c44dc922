"""Shards that stand at one position of the journal, and so share one decider. All of it runs in the engine's thread."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from starsieve_agents.pipeline.deciding.decider import Decider, shard_of
from starsieve_agents.pipeline.deciding.isolation import apply_carefully
from starsieve_agents.pipeline.deciding.upgrade import EarlierDeliveries
from starsieve_agents.pipeline.journal import (
    Arrived,
    Entry,
    Erased,
    Event,
    Gap,
    Judged,
    ProfileDeleted,
    Registered,
    fingerprint,
    unpack,
)
from starsieve_agents.pipeline.operations import FunnelCounts
from starsieve_agents.pipeline.ports import ChangedParts, Decided, Forgetting, Journalled, ShardState, Snapshot, patched

RUN_DOCUMENTS = 500
TURN_SECONDS = 0.025  # then output is handed on, and questions get their turn at the engine
CLOCK_SKEW_SECONDS = 60  # an entry from further in the future was written by a wrong clock


class EventFailed(Exception):
    """One of the entries at these positions has raised, and has left the cohort's state unknown."""

    def __init__(self, positions: range) -> None:
        self.positions = positions


@dataclass
class Turn:
    """What some entries gave. But for `forgettings` and `registered`, what was published before is left out."""

    position: int
    output: dict[int, list[Decided]] = field(default_factory=dict)
    forgettings: list[Forgetting] = field(default_factory=list)
    registered: list[bytes] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    funnel: FunnelCounts = field(default_factory=FunnelCounts)
    feedback: int = 0
    journalled: float | None = None  # the time of the first entry with documents


class Cohort:
    def __init__(self, states: Mapping[int, ShardState], shard_count: int) -> None:
        """The states share one position. Raises UnreadableState."""
        first = next(iter(states.values()))
        profiles = {name: parts for state in states.values() for name, parts in state.profiles.items()}
        self.decider = Decider.restore(first.common, profiles, states, shard_count)
        self.position = first.position  # its owner moves it on, once it has dealt with a turn
        self.earlier: EarlierDeliveries | None = None  # while it replays what another version has published
        self._common = first.common
        self._unsaved: dict[int, list[tuple[str, ChangedParts | None]]] = {shard: [] for shard in states}
        self._milliseconds = 0  # the latest time of any entry, and a little more after a forgetting
        self._gaps: list[Gap] = []

    @property
    def shards(self) -> set[int]:
        return self.decider.shards

    def apply(self, entries: Sequence[Journalled], published: Mapping[int, int], suspect: Collection[int] = ()) -> Turn:
        """As many entries as fit in one turn. Raises EventFailed: a new cohort gets past it if told the suspects."""
        turn, deadline = Turn(self.position), time.monotonic() + TURN_SECONDS
        for entry, position in self._merged(entries, set(published.values()), suspect):
            positions, turn.position = range(turn.position, position), position
            before = FunnelCounts.of(self.decider.sieve)
            try:
                for run in _between_forgettings(entry):
                    outputs = (
                        apply_carefully(self.decider, run) if position - 1 in suspect else [self.decider.apply(run)]
                    )
                    self._collect(turn, run, outputs, published)  # step 3
            except MemoryError:
                raise  # it says nothing about the event
            except Exception as error:
                if position - 1 in suspect:
                    raise
                raise EventFailed(positions) from error
            turn.registered += [event.sealed for event in entry.events if type(event) is Registered]
            gaps, self._gaps = self._gaps, []
            if position > min(published.values()):
                self._count(turn, entry, before)
                turn.gaps += gaps if 0 in self.shards else []
            if time.monotonic() > deadline:
                break
        return turn

    def _merged(
        self, entries: Sequence[Journalled], stops: set[int], suspect: Collection[int]
    ) -> Iterator[tuple[Entry, int]]:
        """Fresh events, with the position after them. Runs of documents become one, to save calls of the filter."""
        run: list[Event] = []
        moment, reached = 0.0, self.position
        for position, packed in entries:
            entry = unpack(packed, Entry)
            documents = [event for event in entry.events if type(event) is Arrived]
            if entry.fingerprint != fingerprint():
                for document in documents:
                    document.analysis = None
            alone = len(documents) < len(entry.events) or position in suspect
            if run and alone:
                yield Entry(moment, run), reached
                run = []
            moment, reached = moment if run else entry.time, position + 1
            if gap := self.decider.marks.gap_before(entry):
                self._gaps.append(gap)
            run += self.decider.marks.fresh(entry)
            if alone or len(run) >= RUN_DOCUMENTS or reached in stops or position == entries[-1].position:
                yield Entry(moment, run), reached
                run = []

    def _collect(self, turn: Turn, run: Entry, outputs: list[dict[int, Decided]], published: Mapping[int, int]) -> None:
        self._milliseconds = max(self._milliseconds, int(1000 * min(run.time, time.time() + CLOCK_SKEW_SECONDS)))
        moment = self._milliseconds / 1000
        if run.events and isinstance(last := run.events[-1], Erased | ProfileDeleted):
            turn.forgettings.append(Forgetting(last, moment))
            outputs.append({min(self.shards): Decided(forgets=last)})
            self._milliseconds += 1
        if self.earlier:
            silent = {shard for shard, position in published.items() if turn.position <= position}
            decisions = (one for output in outputs for decided in output.values() for one in decided.decisions)
            count = self.decider.shard_count
            self.earlier.overrule(
                self.decider.sieve, run.events, decisions, lambda name: shard_of(name, count) in silent
            )
        for output in outputs:
            for shard, decided in output.items():
                if turn.position > published[shard]:
                    decided.time = moment
                    turn.output.setdefault(shard, []).append(decided)

    def _count(self, turn: Turn, entry: Entry, before: FunnelCounts) -> None:
        turn.funnel += FunnelCounts.of(self.decider.sieve) - before
        if turn.journalled is None and turn.funnel.documents:
            turn.journalled = entry.time
        for event in entry.events:
            if type(event) is Judged:
                turn.feedback += self.decider.owns(event.feedback.profile_id)
            elif type(event) is Erased:
                turn.erased.append(str(event.doc_id))

    # Shards come and go with their unsaved changes, so the filter never has to know which of them are stored.

    def capture(self) -> Snapshot:
        self._take_changes()
        changes, self._unsaved = self._unsaved, {shard: [] for shard in self.shards}
        return Snapshot(self.position, self._common, changes)

    def join(self, other: "Cohort") -> None:
        """Both stand at the same position."""
        other._take_changes()
        self.decider.join(other.decider)
        self._unsaved |= other._unsaved

    def release(self, shards: Collection[int]) -> None:
        self._take_changes()
        for shard in shards:
            self.decider.release(shard)
            del self._unsaved[shard]

    def _take_changes(self) -> None:
        changes = self.decider.changes()
        self._common = patched(self._common, changes.common)
        for profile_id, parts in changes.profiles.items():
            self._unsaved[shard_of(profile_id, self.decider.shard_count)].append((profile_id, parts))


def cohorts_of(states: Mapping[int, ShardState], shard_count: int) -> list[Cohort]:
    together: defaultdict[int, dict[int, ShardState]] = defaultdict(dict)
    for shard, state in states.items():
        together[state.position][shard] = state
    return [Cohort(group, shard_count) for group in together.values()]


def _between_forgettings(entry: Entry) -> Iterator[Entry]:
    """Cut after each erasure and deletion, which must hide the output before them and none after."""
    ends = [index + 1 for index, event in enumerate(entry.events) if type(event) in (Erased, ProfileDeleted)]
    for start, end in zip([0, *ends], [*ends, len(entry.events)], strict=True):
        yield Entry(entry.time, entry.events[start:end])
