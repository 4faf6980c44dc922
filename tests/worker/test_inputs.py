"""What users' topics may be like."""

import json
import subprocess
import time
from datetime import UTC, datetime

from kafka import KafkaProducer

from serving import eventually
from starsieve_agents.connections.admin import ensure_topics
from starsieve_agents.connections.topics import MESSAGE_BYTES, TopicPlan
from worker.made_up import beacons, watch

TRACE = ("traceparent", b"00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")


def decided(deployment, count):
    """The ids of the documents, once the journal is decided up to its end."""
    deployment.decisions(count)
    deployment.wait_for_snapshots()
    return sorted(decision["doc_id"] for decision in deployment.decisions())


def make_topic(deployment, name, partitions, **settings):
    name = f"{deployment.prefix}-{name}"
    eventually(lambda: ensure_topics(deployment.admin, [TopicPlan(name, "documents", partitions, settings)]))
    return name


def kcat(deployment, topic, value, *options):
    """Unlike kafka-python, it has every codec built in, and can send a header without a value."""
    subprocess.run(["kcat", "-P", "-b", deployment.kafka, "-t", topic, *options], input=value, check=True, timeout=60)


def test_existing_topics_with_their_own_shapes_codecs_and_transactions(deployment):
    news, wiki = make_topic(deployment, "news", 3), make_topic(deployment, "wiki", 1, **{"cleanup.policy": "compact"})
    deployment.profiles(watch("watcher"))
    record = {"body": {"content": "a beacon " + "burns brightly " * 50}}
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        kcat(deployment, news, json.dumps(record).encode(), "-z", codec, "-k", codec)
    deployment.send(wiki, record, key=b"wiki", headers=[TRACE, ("other", b"x")])
    transactional = deployment.new_producer(transactional_id=deployment.prefix)
    transactional.init_transactions()
    for key, finish in (b"aborted", KafkaProducer.abort_transaction), (b"committed", KafkaProducer.commit_transaction):
        transactional.begin_transaction()
        deployment.send(news, record, key=key, producer=transactional, partition=0)
        finish(transactional)

    mapping = ["--map", "text=body.content", "--map", "id=@key"]
    with deployment.worker(
        "--documents-topic", news, "--documents-topic", wiki, "--feedback-wait", 0, *mapping
    ) as worker:
        assert decided(deployment, 6) == sorted([*codecs, "committed", "wiki"])
        headers = {
            json.loads(one.value)["doc_id"]: one.headers for one in deployment.tail(deployment.topics.decisions).read()
        }
        assert (headers["wiki"], headers["gzip"]) == ([TRACE], [])

        # Feedback expires only once the input counts as read, though the topic ends in a commit marker.
        deployment.send(deployment.topics.feedback, {"profile_id": "watcher", "doc_id": "aborted", "relevant": True})
        (letter,) = deployment.tail(deployment.topics.dead_letters).wait_for(1)
        assert b"never came" in dict(letter.headers)["cause"]
        eventually(lambda: worker.metric(f'input_lag_records{{topic="{news}"}}') == 0)


def test_a_topic_that_is_made_again_is_read_from_its_start(deployment):
    topic = make_topic(deployment, "again", 3)
    deployment.profiles(watch("watcher"))

    def make_again(partitions, *names):
        deployment.admin.delete_topics([topic])
        make_topic(deployment, "again", partitions)
        deployment.send(topic, *beacons(*names), partition=0, producer=deployment.new_producer())

    worker = deployment.worker("--documents-topic", topic, "--from", "latest").start()
    deployment.send(topic, *beacons("a1", "a2"), partition=0)
    deployment.decisions(2)
    worker.pause()  # so that the new topic has grown past the old offset before the worker looks
    make_again(3, "b1", "b2", "b3")
    worker.resume()
    deployment.decisions(5)
    make_again(1, "c1")
    deployment.decisions(6)
    assert worker.stop() == 0
    make_again(2, "d1", "d2")
    worker.start()
    assert decided(deployment, 8) == ["a1", "a2", "b1", "b2", "b3", "c1", "d1", "d2"]


def test_from_sets_only_the_first_start(deployment):
    second = make_topic(deployment, "second", 2)
    deployment.profiles(watch("watcher"))
    hour_ago = time.time() - 3600
    deployment.documents(*beacons("old"), timestamp_ms=int((hour_ago - 60) * 1000), partition=0)
    deployment.documents(*beacons("recent"), partition=0)
    with deployment.worker("--from", datetime.fromtimestamp(hour_ago, UTC).isoformat()) as worker:
        assert decided(deployment, 1) == ["recent"]
        assert worker.stop() == 0

    deployment.documents(*beacons("while-stopped"), partition=1)
    deployment.send(second, *beacons("before-latest"))
    with deployment.worker("--from", "latest", "--documents-topic", f"{deployment.topics.documents[0]},{second}"):
        deployment.send(second, *beacons("after-latest"))
        assert decided(deployment, 3) == ["after-latest", "recent", "while-stopped"]


def test_bad_records_become_dead_letters_once_and_large_ones_pass(deployment):
    deployment.profiles(watch("watcher"))
    worker = deployment.worker().start()
    topic = deployment.topics.documents[0]
    kcat(deployment, topic, b"\xff\xfe not text", "-p", "5", "-k", "k", "-H", "mine=kept", "-H", "null")
    deployment.documents(None, key=b"gone", partition=5)
    deployment.documents({"id": "large", "text": "beacon " + "filler words " * 800_000}, partition=5)
    deployment.documents(b"no JSON", key=bytes(MESSAGE_BYTES - 1000), partition=5)
    deployment.tail(deployment.topics.dead_letters).wait_for(3)
    assert decided(deployment, 1) == ["large"]

    worker.kill()
    deployment.empty_redis()  # so the whole journal is replayed
    worker.start()
    deployment.wait_for_snapshots()
    undecodable, null, oversize = deployment.tail(deployment.topics.dead_letters).read()
    told = dict(undecodable.headers)
    assert (undecodable.key, undecodable.value, told["mine"]) == (b"k", b"\xff\xfe not text", b"kept")
    assert (told["topic"], told["partition"], told["offset"]) == (topic.encode(), b"5", b"0")
    assert b"UTF-8" in told["cause"]
    assert (null.key, null.value) == (b"gone", None)
    assert (oversize.value, dict(oversize.headers)["truncated"]) == (b"no JSON", b"true")
    assert decided(deployment, 1) == ["large"]


def test_a_backlog_stays_in_the_input_topic(deployment):
    """A profile that takes every document makes deciding slower than reading."""
    backlog, lead = 40_000, []
    deployment.profiles(watch("watcher"))
    lines = (json.dumps(document).encode() for document in beacons(*range(backlog)))
    kcat(deployment, deployment.topics.documents[0], b"\n".join(lines))

    def all_decided():
        text = worker.http.get("/metrics").text
        counts = dict(line.rsplit(" ", 1) for line in text.splitlines() if line.startswith("starsieve_"))
        done = float(counts["starsieve_documents_total"])
        lead.append(float(counts.get('starsieve_ingested_total{kind="document"}', 0)) - done)
        return done == backlog

    with deployment.worker() as worker:
        eventually(all_decided, seconds=240)
    assert 0 < max(lead) <= 2 * 4000  # two fetches
