"""The client commands against `serve` over HTTP, and against a worker over Kafka."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from kafka import KafkaAdminClient, KafkaProducer

from ops.commands import failure, invoke, rows
from ops.local_site import Site, rss
from programs import program
from serving import STARSIEVE, environment, eventually, segment
from starsieve_agents.cli.client import http
from starsieve_agents.stack.server import free_port

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(params=["http", "kafka"])
def system(request, kafka):
    """`options` reach it one way; `http` looks at what it holds."""
    server = request.getfixturevalue("serve" if request.param == "http" else "worker")
    options = (
        ["--url", server.url] if request.param == "http" else ["--kafka", kafka.address, "--prefix", server.prefix]
    )
    return SimpleNamespace(options=options, http=server.http)


def story(word, number=1):
    return json.dumps(
        {"id": f"{word}/{number}", "title": f"{word} {number}", "text": f"News of {word}, part {number}."}
    )


def judgements(system, profile):
    report = system.http.ok("GET", f"/api/profiles/{segment(profile)}/report")
    return {one["doc_id"]: one["relevant"] for one in report["judgements"] if one["relevant"] is not None}


def test_from_profile_to_decision_to_feedback_to_deletion(system, prefix, tmp_path):
    at, name, first, missed = system.options, f"desk/{prefix} é?", f"{prefix}/1", f"{prefix}/9"
    rows("profile", "put", name, "--always", prefix, *at)
    assert json.loads(invoke("profile", "show", name, *at).stdout) == {"id": name, "always": [prefix]}
    assert name in [one["id"] for one in rows("profile", "list", *at)]

    sent = invoke("send", *at, stdin=f"{story(prefix)}\n{{}}\n{story(prefix, 2)}")
    assert sent.exit_code == 1 and "standard input:2:" in sent.stderr and "Sent 2 documents" in sent.stderr
    decisions = rows("tail", "--profile", name, "--from-start", "--count", 2, *at)
    assert sorted(one["doc_id"] for one in decisions) == [first, f"{prefix}/2"]
    assert sorted(rows("tail", "--profile", name, "--no-follow", *at), key=str) == sorted(decisions, key=str)

    (tmp_path / "missed.json").write_text(story(prefix, 9))
    rows("feedback", name, first, "--not-relevant", *at)
    rows("feedback", name, "--relevant", "--document", tmp_path / "missed.json", *at)
    eventually(lambda: judgements(system, name) == {first: False, missed: True})
    rows("feedback", "--file", "-", *at, stdin=json.dumps({"profile_id": name, "doc_id": first, "relevant": None}))
    eventually(lambda: judgements(system, name) == {missed: True})

    rows("profile", "delete", name, *at)
    assert invoke("profile", "show", name, *at).exit_code == 1
    eventually(lambda: system.http.get(f"/api/profiles/{segment(name)}").status_code == 404)


def test_tail_follows_from_now(system, prefix):
    rows("profile", "put", prefix, "--always", prefix, *system.options)
    rows("send", *system.options, stdin=story(prefix))
    rows("tail", "--profile", prefix, "--from-start", "--count", 1, *system.options)
    command = [*STARSIEVE, "tail", "--profile", prefix, "--count", "1", *system.options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()) as tail:
        try:
            assert b"Waiting for new decisions" in tail.stderr.readline()
            rows("send", *system.options, stdin=story(prefix, 2))
            assert json.loads(tail.communicate(timeout=60)[0])["doc_id"] == f"{prefix}/2"
        finally:
            tail.kill()


def test_a_dead_letter_is_listed_shown_and_replayed(system, prefix):
    at, doc_id = system.options, f"{prefix}/1"
    rows("profile", "put", prefix, "--always", prefix, *at)
    rows("feedback", prefix, doc_id, "--relevant", *at)  # its document does not come in time
    (letter,) = eventually(lambda: [one for one in rows("dead-letters", "list", *at) if prefix in one["start"]])
    assert letter["kind"] == "feedback" and doc_id in letter["cause"]
    assert rows("dead-letters", "show", letter["id"], *at) == [
        {"profile_id": prefix, "doc_id": doc_id, "relevant": True}
    ]

    rows("send", *at, stdin=story(prefix))
    rows("tail", "--profile", prefix, "--from-start", "--count", 1, *at)
    replayed = invoke("dead-letters", "replay", letter["id"], "unknown", *at)
    assert replayed.exit_code == 1 and "unknown: no dead letter" in replayed.stderr
    eventually(lambda: judgements(system, prefix) == {doc_id: True})


def test_a_ten_megabyte_article_is_sent(system, prefix):
    rows("profile", "put", prefix, "--always", prefix, *system.options)
    article = json.dumps({"id": prefix, "text": f"{prefix} " + "long " * 2_000_000})
    rows("send", *system.options, stdin=f"{story(prefix)}\n{article}\n{story(prefix, 2)}")
    assert len(rows("tail", "--profile", prefix, "--from-start", "--count", 3, *system.options)) == 3


def test_a_feed_is_sent_once(serve, prefix, tmp_path):
    rows("profile", "put", prefix, "--always", prefix, "--url", serve.url)
    with Site({"/feed.xml": rss((2, f"{prefix} two"), (1, f"{prefix} one"))}) as site:
        send = ["send", "--feed", f"{site.url}/feed.xml", "--once", "--feed-state", tmp_path / "s", "--url", serve.url]
        assert "Sent 2 new documents" in invoke(*send).stderr
        assert "Sent 0 new documents" in invoke(*send).stderr
    assert [one["title"] for one in serve.http.decisions(prefix)] == [f"{prefix} one", f"{prefix} two"]


def test_the_readers_tools(serve, prefix):
    at = ["--url", serve.url]
    rows("send", *at, stdin=story(prefix))
    assert [one["doc_id"] for one in rows("profile", "preview", "--always", prefix, *at)] == [f"{prefix}/1"]
    rows("profile", "put", prefix, "--keywords", prefix, "--must-not", "part 1", *at)
    assert rows("profile", "why-not", prefix, f"{prefix}/1", *at)[0]["stage"] == "must_not"
    assert rows("profile", "why-not", prefix, "--text", "A draw at the weekend", *at)[0]["stage"] == "theta"
    rows("send", *at, stdin=story(prefix, 2))
    for question in ("near-misses", "questions"):
        expected = serve.http.ok("GET", f"/api/profiles/{prefix}/{question}", limit=20)["items"]
        assert rows("profile", question, prefix, *at) == expected
    assert "nobody" in failure("profile", "near-misses", "nobody", *at)


def test_a_record_that_the_topic_refuses_is_named(kafka, prefix):
    with KafkaAdminClient(bootstrap_servers=kafka.address) as admin:
        admin.create_topics({prefix: {"num_partitions": 1, "configs": {"max.message.bytes": "400000"}}})
        admin.wait_for_topics([prefix])
    large = json.dumps({"text": Random(0).randbytes(500_000).hex()})
    result = invoke(
        "send", "--kafka", kafka.address, "--documents-topic", prefix, stdin=f"{story('a')}\n{large}\n{story('b')}"
    )
    assert (
        result.exit_code == 1 and "standard input:2: the topic" in result.stderr and "Sent 2 documents" in result.stderr
    )


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_profiles_are_read_in_any_codec(kafka, prefix, codec):
    at = ["--kafka", kafka.address, "--prefix", prefix]
    assert "check --prefix" in invoke("tail", *at).stderr
    rows("profile", "put", "a", "--keywords", "oil", *at)
    with KafkaProducer(bootstrap_servers=kafka.address, compression_type=codec) as producer:
        producer.send(f"{prefix}.profiles", b"not a profile", b"a")
        producer.send(f"{prefix}.profiles", json.dumps({"keywords": "wheat " * 99}).encode(), b"b").get()
    assert [(one["id"], one["keywords"][:5]) for one in rows("profile", "list", *at)] == [("a", "oil"), ("b", "wheat")]


def test_a_wrong_address_gives_one_clear_line(impatient, monkeypatch):
    closed = f"127.0.0.1:{free_port()}"
    assert "start `starsieve serve`" in failure("tail", "--url", closed)
    assert "nothing listens there" in failure("tail", "--kafka", closed)
    assert "HOST:PORT" in failure("tail", "--kafka", f"http://{closed}")
    with Site({}) as site:
        assert "does not answer as starsieve does" in failure("tail", "--url", site.url)
    monkeypatch.setattr(http, "GREETING_TIMEOUT", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert "no answer" in failure("tail", "--url", address)
        assert "does not answer" in failure("tail", "--kafka", address)


def test_the_more_direct_of_url_and_kafka_wins(serve, kafka, prefix):
    closed = f"127.0.0.1:{free_port()}"
    rows("profile", "list", "--url", serve.url, STARSIEVE_KAFKA=closed)
    rows("profile", "put", "a", "--keywords", "oil", "--kafka", kafka.address, "--prefix", prefix, STARSIEVE_URL=closed)


@pytest.mark.parametrize(
    ("example", "profile"),
    [("with_kafka_python.py", "grain"), ("with_confluent_kafka.py", "oil"), ("with_kcat.sh", "rates")],
)
def test_the_examples(worker, kafka, example, profile):
    if example.endswith(".sh"):
        program("kcat")
    command = ["sh" if example.endswith(".sh") else sys.executable, EXAMPLES / example]
    variables = environment(STARSIEVE_KAFKA=kafka.address, STARSIEVE_PREFIX=worker.prefix)
    assert (
        profile in subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60, check=True).stdout
    )
    eventually(lambda: list(judgements(worker, profile).values()) == [True])
