"""State that cannot be had, changes of the shard count, and workers that cannot go on."""

import gzip

from kafka.admin import ConfigResource

from serving import eventually, run
from worker import made_up
from worker.faults.proxy import Proxy
from worker.oracle import check_against_the_library


def teach(deployment, seed):
    """Documents and feedback on them, decided to the end."""
    documents = made_up.documents(150, seed)
    deployment.documents(*documents)
    feedback = [
        {"profile_id": f"p{one['meta']['topic']}", "doc_id": one["id"], "relevant": True} for one in documents[:30]
    ]
    deployment.send(deployment.topics.feedback, *feedback)
    deployment.wait_for_feedback()
    deployment.probe()


def test_changing_the_shard_count_changes_no_decision(deployment):
    deployment.profiles(*made_up.profiles(24))
    deployment.add_watchers()
    worker = deployment.worker("--snapshot-interval", 3600).start()
    teach(deployment, seed=1)
    worker.kill()  # with no snapshot of all that: the command has to decide the journal itself

    mismatched = deployment.worker("--shards", 3).launch()
    assert mismatched.wait() == 1
    assert (
        "has 4 shards, not 3: start with --shards 4, or stop the workers and run `starsieve reshard 3`"
        in mismatched.log
    )

    for seed, shards in (2, 3), (3, 7):
        result = deployment.run("reshard", shards)
        assert result.returncode == 0, result.stderr
        deployment.shards = shards
        deployment.tail(deployment.topics.journal).read()
        deployment.expire_journal(deployment.snapshot_position())
        with deployment.worker() as worker:
            assert worker.metric("shards_owned") == shards
            teach(deployment, seed)
            assert worker.stop() == 0
    assert {key.split(b":")[2] for key in deployment.redis.keys(f"{deployment.prefix}:snapshot:*")} == {b"7"}
    assert len(check_against_the_library(deployment).decisions) > 200


def test_lost_state_stops_the_worker_and_a_backup_needs_none(deployment, tmp_path):
    deployment.profiles(*made_up.profiles(12))
    deployment.add_watchers()
    with deployment.worker() as worker:
        teach(deployment, seed=1)
        refused = deployment.run("reshard", 2)
        assert (refused.returncode, "stop the workers first" in refused.stderr) == (1, True)
        assert worker.stop() == 0
    deployment.expire_journal(deployment.snapshot_position())

    backup = tmp_path / "backup.jsonl.gz"
    assert run("export", backup, "--redis", deployment.redis_url, "--prefix", deployment.prefix).returncode == 0
    assert len(gzip.decompress(backup.read_bytes()).splitlines()) == 1 + 12 + 4

    lost = deployment.redis.dump(key := f"{deployment.prefix}:snapshot:4:profiles:2")
    deployment.redis.unlink(key)
    decisions = deployment.decisions()
    deployment.documents(*made_up.beacons("too late"))
    worker = deployment.worker("--stall-timeout", 10).launch()
    assert worker.wait() == 1
    assert "the state of shard 2 cannot be rebuilt: Redis holds no snapshot of it" in worker.log
    assert deployment.decisions() == decisions

    # Until then it waits, for a slow worker may yet put the state back.
    worker = deployment.worker().launch()
    eventually(lambda: "cannot be rebuilt" in worker.log)
    deployment.redis.restore(key, 0, lost)
    worker.wait_until_ready()
    deployment.decisions(len(decisions) + 4)


def test_forgotten_positions_are_not_read_as_zero(deployment):
    """Kafka forgets a group's offsets after a week without commits."""
    deployment.profiles(*made_up.profiles(12))
    deployment.add_watchers()
    with deployment.worker() as worker:
        teach(deployment, seed=1)
        assert worker.stop() == 0
    groups = [deployment.prefix, *(f"{deployment.prefix}-shard-{shard}" for shard in range(4))]
    deployment.admin.delete_groups(groups)
    with worker:
        teach(deployment, seed=2)
        deployment.wait_for_snapshots()
        assert "Kafka has forgotten what shard 0 has published" in worker.log
    check_against_the_library(deployment)


def test_a_worker_without_progress_says_so_and_exits(deployment, redis_server):
    """It can reach Redis at its start, but no longer when it has to load the shards that it is given."""
    to_redis = Proxy(redis_server.port)
    first = deployment.worker().start()
    second = deployment.worker("--redis", f"redis://{to_redis.address}", "--stall-timeout", 6).start()
    to_redis.close()
    first.kill()
    eventually(lambda: second.http.get("/healthz").status_code == 503)
    assert second.wait() == 1
    assert "taking over shards has made no progress" in second.log.splitlines()[-1]
    assert "cannot reach Redis" in second.log.splitlines()[-1]


def test_output_that_kafka_refuses_ends_the_worker_and_is_not_lost(deployment):
    def limit_decisions(size):
        limit = {"max.message.bytes": str(size)}
        deployment.admin.alter_configs([ConfigResource("TOPIC", deployment.topics.decisions, limit)])

    limit_decisions(100)
    deployment.profiles(made_up.watch("watcher"))
    worker = deployment.worker("--stall-timeout", 6).start()
    deployment.documents(*made_up.beacons("one"))
    assert worker.wait() == 1
    assert "publishing has made no progress" in worker.log.splitlines()[-1]
    assert "MessageSizeTooLarge" in worker.log.splitlines()[-1]
    limit_decisions(100_000)
    worker.start()
    assert [decision["doc_id"] for decision in deployment.decisions(1)] == ["one"]
