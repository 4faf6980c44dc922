"""Snapshots in a real Redis."""

import base64
import json
from pathlib import Path

import pytest
from redis.exceptions import OutOfMemoryError

from starsieve.errors import UnreadableState
from starsieve_agents.connections.redis import RedisSettings
from starsieve_agents.pipeline.ports import ShardState
from starsieve_agents.worker.shards import snapshots
from starsieve_agents.worker.shards.snapshots import Snapshots

LARGE = bytes(200_000)


@pytest.fixture
def client(redis_server):
    with RedisSettings(redis_server.url).connect() as client:
        yield client


@pytest.fixture(params=["atomic", "staged"])
def store(request, client, prefix, monkeypatch):
    if request.param == "staged":
        monkeypatch.setattr(snapshots, "ATOMIC_BYTES", 0)
    return lambda owner="one", journal="journal": Snapshots(client, prefix, 2, journal, owner)


def states(position, **changed):
    common = {"page": LARGE, "count": b"%d" % position}
    profiles = {"a\0b": {"spec": LARGE, "graph": b"%d" % position}, **changed}
    return {0: ShardState(position, common, profiles), 1: ShardState(position, common, {})}


def test_only_changes_are_sent_and_deleted_profiles_leave(store, client):
    writer = store()
    writer.save(states(1, gone={"spec": b"x"}))
    received = client.info("stats")["total_net_input_bytes"]
    writer.save(states(2))
    assert client.info("stats")["total_net_input_bytes"] - received < len(LARGE) / 2
    assert store("reader").load([0, 1]) == states(2)


def test_a_shard_that_stays_behind_keeps_the_common_state_of_its_position(store, client, prefix):
    first, second = store("first"), store("second")
    first.save(states(1))
    assert second.load([1]) == {1: states(1)[1]}
    first.save({0: states(2)[0]})
    assert store().load([0, 1]) == {0: states(2)[0], 1: states(1)[1]}
    second.save({1: states(3)[1]})
    first.save({0: states(4)[0]})
    assert store().load([0, 1]) == {0: states(4)[0], 1: states(3)[1]}
    assert len(client.keys(f"{prefix}:*:common:*")) == 2
    assert not client.keys(f"{prefix}:*:staging:*")


def test_an_old_owner_neither_undoes_nor_corrupts_the_new_owners_work(store):
    old, new = store("old"), store("new")
    old.save(states(1))
    new.load([0, 1])
    new.save(states(3, added={"spec": b"x"}))
    old.save(states(2))
    assert store().load([0, 1]) == states(3, added={"spec": b"x"})
    old.save(states(4))  # whole, since Redis no longer holds what its changes build on
    assert store().load([0, 1]) == states(4)


@pytest.mark.parametrize("lost", ["*", "*:head:0", "*:profiles:0", "*:common:*"])
def test_whatever_redis_loses_is_noticed_and_put_back(store, client, prefix, lost):
    writer = store()
    writer.save(states(1))
    client.unlink(*client.keys(f"{prefix}:{lost}"))
    assert store().load([0]) == {}
    writer.save(states(1))
    assert store().load([0, 1]) == states(1)


def test_a_full_redis_can_be_read_and_is_written_once_it_has_room(store, client):
    writer = store()
    writer.save(states(1))
    client.config_set("maxmemory", 1)
    try:
        with pytest.raises(OutOfMemoryError, match=r"^it is out of memory$"):
            writer.save(states(2))
        assert store().load([0, 1]) == states(1)
    finally:
        client.config_set("maxmemory", 0)
    writer.save(states(2))
    assert store().load([0, 1]) == states(2)


def test_snapshots_of_another_journal_are_refused(store):
    store().save(states(1))
    with pytest.raises(UnreadableState, match="another journal"):
        store(journal="made again").load([0])


def test_the_first_format_still_opens(client):
    """The keys as version 1 wrote them. Never make this file again."""
    saved = json.loads(Path(__file__).with_name("snapshot-1.json").read_text())
    for key, value in saved.items():
        if isinstance(value, str):
            client.set(key, base64.b64decode(value))
        else:
            client.hset(key, mapping=value)
    state = ShardState(7, {"stream": b"common"}, {"grain": {"spec": b"one", "graph": b"two"}})
    assert Snapshots(client, "fixture", 1, "journal").load([0]) == {0: state}
