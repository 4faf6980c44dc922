import json
import shlex
from importlib.metadata import version as installed

from kafka import KafkaAdminClient

from ops.commands import failure, invoke, rows
from starsieve_agents.cli.doctor import versions
from starsieve_agents.stack.redis import LocalRedis
from starsieve_agents.stack.server import free_port


def complaints(*options):
    """The exit status, and what is not ok."""
    result = invoke("doctor", *options)
    findings = map(json.loads, result.stdout.splitlines())
    return result.exit_code, [
        (one["status"], one.get("mend") or one["found"]) for one in findings if one["status"] != "ok"
    ]


def test_created_topics_pass(kafka, redis_server, prefix):
    at = ["--kafka", kafka.address, "--prefix", prefix, "--documents-topic", f"{prefix}-a,{prefix}-b"]
    status, missing = complaints(*at, "--redis", redis_server.url)
    assert status == 0 and len(missing) == 10 and all("topics --create" in mend for _, mend in missing)
    rows("topics", "--create", "--shards", 3, *at)
    assert "exists already" in invoke("topics", "--create", *at).stderr
    assert complaints(*at, "--redis", redis_server.url) == (0, [])
    assert complaints(*at, "--redis", redis_server.url, "--shards", 8) == (
        1,
        [("fail", "start workers with --shards 3, or run `starsieve reshard`")],
    )


def test_each_wrong_setting_comes_with_its_mend(kafka, prefix, tmp_path):
    journal = {"cleanup.policy": "compact", "retention.ms": "60000", "retention.bytes": "1000000"}
    journal["max.message.bytes"] = "50000"
    wrong = {"profiles": {}, "feedback": {"num_partitions": 2}, "journal": {"num_partitions": 2, "configs": journal}}
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        admin.create_topics({f"{prefix}.{role}": topic for role, topic in wrong.items()}, wait_for_metadata=True)
    rows("topics", "--create", "--kafka", kafka.address, "--prefix", prefix)
    with LocalRedis(tmp_path, settings={"appendonly": "no", "maxmemory-policy": "allkeys-lru"}) as redis:
        status, found = complaints("--kafka", kafka.address, "--prefix", prefix, "--redis", redis.url)
    assert status == 1
    assert [(status, " ".join(mend.split()[:4])) for status, mend in found] == [
        ("warn", "set cleanup.policy=compact"),
        ("warn", "key feedback by profile"),
        ("fail", "use a topic with"),
        ("fail", "set cleanup.policy=delete"),
        ("warn", "set max.message.bytes to Kafka's"),
        ("warn", "set retention.ms=604800000: it must"),
        ("warn", "set retention.bytes=-1"),
        ("fail", "set `maxmemory-policy noeviction`"),
        ("warn", "set `appendonly yes`, or"),
    ]


def test_a_redis_without_an_append_only_file_passes_with_a_warning(kafka, prefix, tmp_path):
    with LocalRedis(tmp_path, settings={"appendonly": "no", "rename-command": 'CONFIG ""'}) as managed:
        status, found = complaints("--kafka", kafka.address, "--prefix", prefix, "--redis", managed.url)
    assert status == 0 and found[-1][0] == "warn" and "replica" in found[-1][1]


def test_wrong_addresses_and_versions_are_all_reported(impatient, monkeypatch):
    monkeypatch.setattr(versions, "version", lambda name: "0.1" if name == "aiokafka" else installed(name))
    status, found = complaints("--kafka", f"127.0.0.1:{free_port()}", "--redis", f"127.0.0.1:{free_port()}")
    assert status == 1
    assert [mend[:20] for _, mend in found] == ["pip install 'aiokafk", "cannot connect to Ka", "cannot reach Redis a"]


def test_topics_prints_the_same_as_rows_and_as_a_script():
    options = ["--prefix", "news", "--decisions-topic", "picks", "--principal", "CN=a b"]
    printed = rows("topics", *options)
    script = [shlex.split(line) for line in invoke("topics", "--script", *options).stdout.splitlines()]
    assert {"news.documents", "picks", "news-shard-"} <= {row["name"] for row in printed}
    for row, words in zip(printed, script, strict=True):
        assert row["name"] in words and words[0] == f"kafka-{row['kind']}s.sh"
        assert row["kind"] == "topic" or ("User:CN=a b" in words and set(row["operations"]) <= set(words))


def test_bad_topic_names_are_refused():
    assert "cannot name a topic" in failure("topics", "--prefix", "my news")
    assert "two roles" in failure("topics", "--documents-topic", "a", "--decisions-topic", "a")
