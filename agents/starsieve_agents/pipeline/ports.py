"""The three things that the pipeline runs on. SQLite is all of them for `serve`, and Kafka and Redis for a worker."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from starsieve.errors import StarsieveError
from starsieve.messages import Decision, DocumentId
from starsieve.text.pages import Page
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.journal import Erased, Headers, ProfileDeleted

Parts = dict[str, bytes]
ChangedParts = Mapping[str, bytes | None]  # None: the part was deleted


class Unavailable(StarsieveError):
    """The deployment cannot do this now. Trying again later is safe."""


class StateLost(StarsieveError):
    """Going on would mean starting empty."""


class Expired(StarsieveError):
    """The journal no longer holds the entries that were asked for."""


class Journalled(NamedTuple):
    position: int
    entry: bytes


class Journal(Protocol):
    """One order of entries. Positions rise, with gaps."""

    @property
    def end(self) -> int:
        """The position after the last entry that is known to be there."""

    async def append(self, entries: Sequence[bytes]) -> int:
        """Returns the position after them, once they are durable. After an error, some may be there."""

    async def read(self, position: int, seconds: float) -> list[Journalled]:
        """Some entries from this position on, if any come in time. Raises Expired."""


@dataclass(frozen=True)
class ShardState:
    """What the entries below a position made of a shard. Never changed in place."""

    position: int
    common: Parts
    profiles: dict[str, Parts]


class Snapshot(NamedTuple):
    """Shards at one position: the common parts whole, and what happened to their profiles since they were stored."""

    position: int
    common: Parts
    changes: Mapping[int, Sequence[tuple[str, ChangedParts | None]]]  # by shard, in order; None: the profile went


class StateStore(Protocol):
    """It alone knows what is stored. A shard is loaded, then saved any number of times, then released."""

    async def load(self, shards: Collection[int]) -> dict[int, ShardState]:
        """States from which the journal still leads on. Raises StateLost if there is none."""

    async def mend(self, states: Mapping[int, ShardState]) -> Mapping[int, ShardState]:
        """Loaded states that proved unreadable, with what can be recovered put back."""

    async def save(self, snapshot: Snapshot) -> None:
        """All output up to its position must be published. After Unavailable, load the shards anew."""

    def release(self, shards: Collection[int]) -> None: ...

    def saved_at(self, shard: int) -> float | None:
        """When it last reached the disk, in epoch seconds."""


@dataclass
class Decided:
    """What a run of events gave one shard to publish."""

    time: float = 0.0  # in whole milliseconds, and later than that of every forgetting before it
    decisions: list[Decision] = field(default_factory=list)
    pages: dict[DocumentId, Page] = field(default_factory=dict)  # those that the decisions are about
    traces: dict[str, Headers] = field(default_factory=dict)  # by decision id
    dead_letters: list[DeadLetter] = field(default_factory=list)
    forgets: Erased | ProfileDeleted | None = None  # the run's last event, if it takes output out of the history


class Forgetting(NamedTuple):
    event: Erased | ProfileDeleted
    time: float  # output up to then is meant


class Fenced(StarsieveError):
    """Another process has taken the shard over."""


class Publisher(Protocol):
    """One shard's right to publish. After any error, whether the output is out is unknown: take over anew."""

    position: int | None  # the output of all entries below it is out; None if nothing is known

    async def publish(self, output: Sequence[Decided], position: int, thorough: bool) -> None:
        """The output and the position, both or neither. With `thorough`, a snapshot will rely on it."""

    async def close(self) -> None: ...


class Output(Protocol):
    pause: float  # the least time between a shard's transactions

    async def take_over(self, shard: int) -> Publisher:
        """Fences the shard's last publisher."""

    async def forget(self, forgettings: list[Forgetting]) -> None:
        """Told as soon as they are applied, also in a replay."""


def patched(parts: Parts, changes: ChangedParts) -> Parts:
    return {name: part for name, part in {**parts, **changes}.items() if part is not None}


def difference(old: Parts, new: Parts) -> ChangedParts:
    """The inverse of `patched`."""
    return {name: new.get(name) for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
