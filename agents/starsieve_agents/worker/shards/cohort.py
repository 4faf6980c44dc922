"""One decider at one position of the journal, with its shards. All of it runs in the engine's thread."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from aiokafka import ConsumerRecord

from starsieve_agents.pipeline.deciding.decider import Decider, Output, Parts, shard_of
from starsieve_agents.pipeline.journal import Arrived, Entry, Erased, Event, Headers, Judged, ProfileDeleted, unpack
from starsieve_agents.pipeline.operations import Counts
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.publisher import OutputRecord, Records
from starsieve_agents.worker.shards.snapshots import ShardState

RUN_DOCUMENTS = 500
TURN_SECONDS = 0.025  # then output is handed on, and readers get their turn at the engine

NO_HEADERS: Headers = []

_encode = msgspec.json.Encoder().encode


class Forgetting(NamedTuple):
    event: Erased | ProfileDeleted
    time: float  # decisions made up to then are meant


@dataclass
class Turn:
    """What some entries gave. What was published before is left out."""

    output: dict[int, list[Records]] = field(default_factory=dict)
    sizes: dict[int, int] = field(default_factory=dict)
    funnel: Counts = field(default_factory=Counts)
    decisions: int = 0
    feedback: int = 0
    dead_letters: int = 0
    journalled: float | None = None  # the time of the first entry with documents
    forgettings: list[Forgetting] = field(default_factory=list)


class Cohort:
    def __init__(self, settings: WorkerSettings, states: Mapping[int, ShardState]) -> None:
        """The states share one position."""
        first = next(iter(states.values()))
        profiles = {name: parts for state in states.values() for name, parts in state.profiles.items()}
        self.decider = Decider.restore(first.common, profiles, states, settings.shards)
        self.position = first.position
        self._topics = settings.topics
        self._common = first.common
        self._profiles = {shard: state.profiles for shard, state in states.items()}  # as of the last capture

    @property
    def shards(self) -> set[int]:
        return self.decider.shards

    def apply(self, records: Sequence[ConsumerRecord], published: Mapping[int, int]) -> Turn:
        """As many entries as fit in one turn."""
        turn, deadline = Turn(), time.monotonic() + TURN_SECONDS
        for entry, position in self._merged(records, set(published.values())):
            before = Counts.of(self.decider.sieve)
            outputs = self.decider.apply(entry)  # step 3
            self.position, now = position, time.time()
            for shard, output in outputs.items():
                if position > published[shard]:
                    self._encode(turn, shard, output, now)
            if position > min(published.values()):
                self._count(turn, entry, before, now)
            if time.monotonic() > deadline:
                break
        return turn

    def _merged(self, records: Sequence[ConsumerRecord], stops: set[int]) -> Iterator[tuple[Entry, int]]:
        """Entries with the position after each. Runs of documents become one: the filter's cost per call is high."""
        run: list[Event] = []
        moment = 0.0
        for record in records:
            entry = unpack(record.value, Entry)
            if not all(type(event) is Arrived for event in entry.events):
                if run:
                    yield Entry(moment, run), record.offset
                    run = []
                yield entry, record.offset + 1
                continue
            moment = moment if run else entry.time
            run += self.decider.marks.fresh(entry)
            if len(run) >= RUN_DOCUMENTS or record.offset + 1 in stops or record is records[-1]:
                yield Entry(moment, run), record.offset + 1
                run = []

    def _encode(self, turn: Turn, shard: int, output: Output, now: float) -> None:
        traces = output.traces
        decisions: list[OutputRecord] = [
            (one.profile_id.encode(), _encode(one), traces.get(one.id, NO_HEADERS) if traces else NO_HEADERS)
            for one in output.decisions
        ]
        letters: list[OutputRecord] = [
            (one.original.key, one.original.value, one.headers()) for one in output.dead_letters
        ]
        for topic, records in ((self._topics.decisions, decisions), (self._topics.dead_letters, letters)):
            if records:
                turn.output.setdefault(shard, []).append(Records(topic, now, records))
                turn.sizes[shard] = turn.sizes.get(shard, 0) + sum([len(record[1] or b"") for record in records])
        turn.decisions += len(decisions)
        turn.dead_letters += len(letters)

    def _count(self, turn: Turn, entry: Entry, before: Counts, now: float) -> None:
        turn.funnel += Counts.of(self.decider.sieve) - before
        if turn.journalled is None and turn.funnel.documents:
            turn.journalled = entry.time
        for event in [event for event in entry.events if type(event) in (Judged, Erased, ProfileDeleted)]:
            if isinstance(event, Judged):
                turn.feedback += self.decider.owns(event.feedback.profile_id)
            elif isinstance(event, Erased | ProfileDeleted):
                turn.forgettings.append(Forgetting(event, now))

    def capture(self) -> dict[int, ShardState]:
        """Each shard's whole state, at the cost of what has changed."""
        changes = self.decider.changes()
        self._common = _patched(self._common, changes.common)
        self._profiles = {shard: dict(profiles) for shard, profiles in self._profiles.items()}
        for profile_id, changed in changes.profiles.items():
            profiles = self._profiles.get(shard_of(profile_id, self.decider.shard_count), {})
            if changed is None:
                profiles.pop(profile_id, None)
            else:
                profiles[profile_id] = _patched(profiles.get(profile_id, {}), changed)
        return {shard: ShardState(self.position, self._common, held) for shard, held in self._profiles.items()}

    def join(self, other: "Cohort") -> None:
        """Both stand at the same position. The next capture has the joined profiles whole."""
        self.decider.join(other.decider)
        self._profiles |= {shard: {} for shard in other.shards}

    def release(self, shards: Iterable[int]) -> None:
        for shard in shards:
            self.decider.release(shard)
            del self._profiles[shard]


def _patched(parts: Parts, changes: Mapping[str, bytes | None]) -> Parts:
    return {name: part for name, part in {**parts, **changes}.items() if part is not None}
