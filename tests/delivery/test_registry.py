import asyncio
from contextlib import AsyncExitStack, aclosing

import pytest
from msgspec import Struct

from starsieve.errors import UnreadableState
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.history import Database
from starsieve_agents.pipeline.registry.base import Table
from starsieve_agents.pipeline.registry.redis import RedisRegistry
from starsieve_agents.pipeline.registry.sqlite import SqliteRegistry
from starsieve_agents.stack.redis import LocalRedis


class Pet(Struct):
    legs: int


PETS, COUNTS = Table("pets", Pet), Table("counts", int)


def with_workers(url, prefix, scenario):
    """Runs `scenario(new)`, where `new()` gives the registry of one more worker."""

    async def run():
        async with AsyncExitStack() as stack:

            def new():
                registry = RedisRegistry(RedisSettings(url), prefix)
                stack.push_async_exit(aclosing(registry))
                return registry

            await scenario(new)

    asyncio.run(run())


async def check_tables(writer, reader):
    await writer.put(PETS, {"cat": Pet(4), "a bird": Pet(2), "fish": Pet(0)})
    before = await reader().revision(PETS)
    await writer.put(COUNTS, {"cat": 0})
    await writer.put(PETS, {"fish": None})
    assert await reader().items(PETS) == {"cat": Pet(4), "a bird": Pet(2)}
    assert (await reader().get(COUNTS, "cat"), await reader().get(PETS, "fish")) == (0, None)
    assert await writer.revision(PETS) > before
    with pytest.raises(UnreadableState, match="damaged"):
        await reader().get(Table("pets", int), "cat")


def test_tables_on_sqlite_outlast_the_process(tmp_path):
    database = Database(tmp_path / "data")
    asyncio.run(check_tables(SqliteRegistry(database), lambda: SqliteRegistry(database)))


def test_a_change_shows_at_once_on_another_worker(redis_server, prefix):
    async def scenario(new):
        other = new()
        await check_tables(new(), lambda: other)

    with_workers(redis_server.url, prefix, scenario)


def test_concurrent_updates_all_count(redis_server, prefix):
    async def scenario(new):
        workers = [new(), new(), new()]
        await asyncio.gather(*(one.update(COUNTS, "n", lambda n: (n or 0) + 1) for one in workers * 20))
        assert await new().get(COUNTS, "n") == 60

    with_workers(redis_server.url, prefix, scenario)


@pytest.mark.parametrize("rolled_back", [False, True])
def test_live_workers_put_back_what_redis_has_lost(redis_server, prefix, rolled_back):
    async def scenario(new):
        first, behind = new(), new()
        await first.put(PETS, {"cat": Pet(4), "fish": Pet(0)})
        await behind.refresh()
        with RedisSettings(redis_server.url).connect() as redis:
            dumps = {key: redis.dump(key) for key in redis.keys(f"{prefix}:*")}
            await first.put(PETS, {"cat": Pet(3), "fish": None, "ant": Pet(6)})
            redis.delete(*dumps)
            for key, dump in dumps.items() if rolled_back else ():
                redis.restore(key, 0, dump)
        await behind.put(PETS, {"bird": Pet(2)})  # it has not seen the last write, and hides the loss
        await first.refresh()
        for registry in (first, behind, new()):
            assert await registry.items(PETS) == {"cat": Pet(3), "ant": Pet(6), "bird": Pet(2)}

    with_workers(redis_server.url, prefix, scenario)


def test_while_redis_is_away_reads_go_on_and_writes_are_refused(tmp_path):
    async def scenario(new):
        registry = new()
        await registry.put(PETS, {"cat": Pet(4)})
        server.kill()
        assert await registry.get(PETS, "cat") == Pet(4)
        with pytest.raises(Unavailable, match="Redis"):
            await registry.put(PETS, {"cat": None})
        with pytest.raises(Unavailable, match="Redis"):
            await new().get(PETS, "cat")
        server.start()
        await registry.put(PETS, {"bird": Pet(2)})
        assert await new().items(PETS) == {"cat": Pet(4), "bird": Pet(2)}

    with LocalRedis(tmp_path) as server:
        with_workers(server.url, "away", scenario)
