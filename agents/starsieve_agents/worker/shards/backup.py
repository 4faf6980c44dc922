"""Reads profiles straight from Redis, for an export when no worker runs."""

from collections.abc import Iterator

from starsieve.errors import UnreadableState
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.deciding.decider import engine_parts
from starsieve_agents.pipeline.ports import Parts
from starsieve_agents.worker.shards.snapshots import Snapshots, stored_keys


def stored_profiles(redis: RedisSettings, prefix: str) -> Iterator[tuple[str, Parts]]:
    """Every profile of the last snapshots, in an export's form. Needs no worker and no Kafka."""
    with redis.explained(), redis.connect() as client:
        stores = {count: Snapshots(client, prefix, count) for count in stored_keys(client, prefix)}
        whole = {count: heads for count, store in stores.items() if len(heads := store.heads()) == count}
        if not whole:
            raise UnreadableState(f"Redis at {redis.url} holds no complete snapshot under the prefix {prefix!r}")
        count = max(whole, key=lambda count: max(head.time for head in whole[count].values()))
        for shard in range(count):
            if (state := stores[count].load([shard]).get(shard)) is None:
                raise UnreadableState(f"the snapshot of shard {shard} was lost while it was being read")
            for profile_id, parts in state.profiles.items():
                yield profile_id, engine_parts(parts)
            stores[count].forget(shard)
