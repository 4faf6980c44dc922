"""Shards' snapshots in Redis.

Each shard has a head (its position, its writer and the key of its common parts) and a hash of its profiles' parts.
Shards that were written together share one hash of common parts. A snapshot is a function of the journal alone, so
any writer's is right, and the later position wins. Changes are written only onto the very head that they build on.
"""

import re
import time
from collections.abc import Iterable, Mapping
from typing import Any
from uuid import uuid4

from msgspec import Struct
from redis import Redis
from redis.exceptions import OutOfMemoryError

from starsieve.errors import UnreadableState
from starsieve_agents.pipeline.journal import pack, unpack
from starsieve_agents.pipeline.ports import Parts, ShardState, difference

CHUNK_BYTES = 4 * 2**20
ATOMIC_BYTES = 128 * 2**20  # larger writes are staged: Redis refuses a transaction past a gigabyte
STAGING_SECONDS = 3600
PRESENT = b"\0"  # a field of every hash, since Redis keeps no empty one

Fields = dict[bytes, bytes | None]  # None deletes


class Head(Struct, frozen=True):
    position: int
    owner: str
    time: float
    journal: str  # the topic's id: a position means nothing in another journal
    common: str
    common_fields: int
    profile_fields: int


class Snapshots:
    """Blocks, and raises redis-py's errors. One thread at a time."""

    def __init__(self, client: Redis, prefix: str, shard_count: int, journal: str = "", owner: str = "") -> None:
        self._client: Any = client
        self._root = f"{prefix}:snapshot:{shard_count}"
        self._shard_count, self._journal, self._owner = shard_count, journal, owner
        self._bases: dict[int, tuple[Head, ShardState]] = {}  # what Redis held when it was last read or written
        self.lost: set[int] = set()  # shards that Redis has gone back on, until they are written again

    def heads(self) -> dict[int, Head]:
        """Of the shards whose snapshot is there in full."""
        heads = self._all_heads()
        with self._client.pipeline(transaction=False) as pipe:
            for shard, head in heads.items():
                pipe.hlen(head.common).hlen(self._profiles_key(shard))
            sizes = iter(pipe.execute())
        return {
            shard: head
            for shard, head in heads.items()
            if (next(sizes), next(sizes)) == (head.common_fields + 1, head.profile_fields + 1)
        }

    def load(self, shards: Iterable[int]) -> dict[int, ShardState]:
        """Shards without a snapshot are left out."""
        wanted = set(shards)
        keys = [self._head_key(shard) for shard in wanted]
        while True:
            before = self._client.mget(keys)
            heads = {shard: head for shard, head in self._checked_heads().items() if shard in wanted}
            commons = {key: self._read(key).get("", {}) for key in {head.common for head in heads.values()}}
            states = {
                shard: ShardState(head.position, commons[head.common], self._read(self._profiles_key(shard)))
                for shard, head in heads.items()
            }
            # The last owner may have saved once more. WATCH cannot tell: a full Redis refuses every transaction.
            if self._client.mget(keys) == before:
                self._bases |= {shard: (heads[shard], state) for shard, state in states.items()}
                return states

    def save(self, states: Mapping[int, ShardState]) -> dict[int, Head]:
        """Write, in one atomic step, those of these states that are ahead of Redis. They share one position.

        Returns every head. Raises WatchError if another writer came between.
        """
        with self._client.pipeline() as pipe:
            pipe.watch(*map(self._head_key, states))
            heads = self._checked_heads()
            ahead = {n: state for n, state in states.items() if self._is_ahead(n, state, heads.get(n))}
            self.lost -= states.keys()
            self.lost |= {
                n
                for n in ahead.keys() & self._bases.keys()
                if n not in heads or heads[n].position < self._bases[n][0].position
            }
            if not ahead:
                return heads
            bases = {n: self._bases[n][1] for n in ahead if n in self._bases and self._bases[n][0] == heads.get(n)}
            common = next(iter(ahead.values())).common
            common_key, common_base = self._common_target(ahead.keys(), bases)
            writes = {common_key: (_changes(common_base or {}, common, ""), common_base is not None)}
            written = {}
            for shard, state in ahead.items():
                base = bases[shard].profiles if shard in bases else {}
                writes[self._profiles_key(shard)] = (_profile_changes(base, state.profiles), shard in bases)
                sizes = len(common), sum(map(len, state.profiles.values()))
                written[shard] = Head(state.position, self._owner, time.time(), self._journal, common_key, *sizes)
            self._write(pipe, writes, written, common_key)
        self._bases |= {shard: (head, ahead[shard]) for shard, head in written.items()}
        self.lost -= written.keys()
        self._sweep()
        return heads | written

    def check_writable(self) -> None:
        self._client.set(f"{self._root}:probe", b"", ex=1)

    def forget(self, shard: int) -> None:
        """Free the memory that is held for writing this shard as changes."""
        self._bases.pop(shard, None)
        self.lost.discard(shard)

    def _is_ahead(self, shard: int, state: ShardState, head: Head | None) -> bool:
        """At one position, a state that was rebuilt from the stored one is ahead of it."""
        if head is None or head.position != state.position:
            return head is None or head.position < state.position
        return shard in self._bases and self._bases[shard][0] == head and self._bases[shard][1] is not state

    def _all_heads(self) -> dict[int, Head]:
        packed = self._client.mget([self._head_key(shard) for shard in range(self._shard_count)])
        return {shard: unpack(head, Head) for shard, head in enumerate(packed) if head}

    def _checked_heads(self) -> dict[int, Head]:
        heads = self.heads()
        if self._journal and any(head.journal != self._journal for head in heads.values()):
            raise UnreadableState(
                f"the snapshots at {self._root} in Redis belong to another journal topic, which was deleted or lies in "
                "another Kafka: export them with `starsieve export --redis`, then start under a new --prefix and import"
            )
        return heads

    def _common_target(self, shards: Iterable[int], bases: dict[int, ShardState]) -> tuple[str, Parts | None]:
        """The hash may change in place only if no other shard points to it."""
        if bases:
            shard, base = next(iter(bases.items()))
            key = self._bases[shard][0].common
            if {n for n, head in self._all_heads().items() if head.common == key} <= set(shards):
                return key, base.common
        return f"{self._root}:common:{uuid4().hex}", None

    def _write(self, pipe: Any, writes: dict[str, tuple[Fields, bool]], heads: dict[int, Head], common: str) -> None:
        """`writes` holds each key's fields, and whether they are changes to what it holds."""
        size = sum(len(part or b"") for fields, _ in writes.values() for part in fields.values())
        staged = {key: f"{self._root}:staging:{uuid4().hex}" for key in writes if size > ATOMIC_BYTES}
        try:
            for key, staging in staged.items():
                fields, as_changes = writes[key]
                if as_changes:
                    pipe.copy(key, staging)
                pipe.hset(staging, PRESENT, b"")
                pipe.expire(staging, STAGING_SECONDS)
                _put(pipe, staging, fields)
            pipe.multi()
            for key, (fields, as_changes) in writes.items():
                if key in staged:
                    pipe.rename(staged[key], key).persist(key)
                    continue
                if not as_changes:
                    pipe.unlink(key).hset(key, PRESENT, b"")
                _put(pipe, key, fields)
            pipe.sadd(f"{self._root}:commons", common)
            pipe.mset({self._head_key(shard): pack(head) for shard, head in heads.items()})
            pipe.execute()
        except OutOfMemoryError:
            raise OutOfMemoryError("it is out of memory") from None  # redis-py's message quotes the data
        finally:
            if staged:
                self._client.unlink(*staged.values())

    def _sweep(self) -> None:
        """Delete the common hashes that no head points to. None can point to them again."""
        with self._client.pipeline() as pipe:
            pipe.smembers(f"{self._root}:commons").mget([self._head_key(n) for n in range(self._shard_count)])
            keys, heads = pipe.execute()
        if unused := keys - {unpack(head, Head).common.encode() for head in heads if head}:
            self._client.unlink(*unused)
            self._client.srem(f"{self._root}:commons", *unused)

    def _read(self, key: str) -> dict[str, Parts]:
        return _named(self._client.hscan_iter(key, count=500))

    def _head_key(self, shard: int) -> str:
        return f"{self._root}:head:{shard}"

    def _profiles_key(self, shard: int) -> str:
        return f"{self._root}:profiles:{shard}"


def stored_keys(client: Any, prefix: str) -> dict[int, list[bytes]]:
    """Every key of the prefix's snapshots, by their shard count."""
    keys: dict[int, list[bytes]] = {}
    for key in client.scan_iter(f"{prefix}:snapshot:*", count=1000):
        if count := re.match(rb"[^:]+:snapshot:(\d+):", key):
            keys.setdefault(int(count[1]), []).append(key)
    return keys


def _named(fields: Iterable[tuple[bytes, bytes]]) -> dict[str, Parts]:
    """By profile id, which is empty for common parts."""
    profiles: dict[str, Parts] = {}
    for field, part in fields:
        if field != PRESENT:
            name, _, profile_id = field.decode().partition("\0")
            profiles.setdefault(profile_id, {})[name] = part
    return profiles


def _changes(old: Parts, new: Parts, profile_id: str) -> Fields:
    return {f"{name}\0{profile_id}".encode(): part for name, part in difference(old, new).items()}


def _profile_changes(old: dict[str, Parts], new: dict[str, Parts]) -> Fields:
    fields: Fields = {}
    for profile_id in old.keys() | new.keys():
        if old.get(profile_id) is not new.get(profile_id):
            fields |= _changes(old.get(profile_id, {}), new.get(profile_id, {}), profile_id)
    return fields


def _put(pipe: Any, key: str, fields: Fields) -> None:
    if gone := [field for field, part in fields.items() if part is None]:
        pipe.hdel(key, *gone)
    chunk: dict[bytes, bytes] = {}
    size = 0
    for field, part in fields.items():
        if part is not None:
            chunk[field] = part
            size += len(field) + len(part)
        if size > CHUNK_BYTES:
            pipe.hset(key, mapping=chunk)
            chunk, size = {}, 0
    if chunk:
        pipe.hset(key, mapping=chunk)
