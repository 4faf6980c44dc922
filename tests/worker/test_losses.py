"""Ways in which state or input could be lost, or one record could stop a worker."""

import random
from base64 import b64encode

import zstandard
from kafka import KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource

from ops.local_site import Site
from serving import Http, eventually
from starsieve_agents.connections.secret import Secret
from starsieve_agents.pipeline.journal import Registered
from starsieve_agents.worker.registry_copy import cipher_of
from worker import made_up
from worker.made_up import beacons, watch
from worker.oracle import check_against_the_library
from worker.test_inputs import decided, kcat
from worker.test_recovery import teach

KAFKAS_DEFAULT_LIMIT = 1_048_588


def limit_records(deployment, size, *topics):
    deployment.admin.alter_configs([ConfigResource("TOPIC", one, {"max.message.bytes": str(size)}) for one in topics])


def noise(size):
    """Words that do not compress."""
    return b64encode(random.Random(size).randbytes(size * 3 // 4)).decode().replace("A", " ")


def test_a_handover_and_back_between_two_snapshots_keeps_every_profile(deployment):
    deployment.options = (*deployment.options, "--snapshot-interval", 3600)
    deployment.profiles(*made_up.profiles(12))
    deployment.add_watchers()
    first = deployment.worker().start()
    teach(deployment, seed=1)
    assert first.stop() == 0
    first.start()
    second = deployment.worker().start()
    eventually(lambda: "Released" in first.log)
    assert second.stop() == 0
    deployment.probe()
    assert first.stop() == 0
    deployment.journal()
    deployment.expire_journal(deployment.snapshot_position())
    first.start()
    teach(deployment, seed=2)
    check_against_the_library(deployment)
    assert "recovered" not in first.log


def test_headers_that_are_not_text_and_foreign_variables_stop_nothing(deployment):
    topics = deployment.topics
    deployment.profiles(watch("watcher"))
    deployment.documents(*beacons("before"), {"html": "<html hidden><body>wheat</body></html>"}, partition=0)
    for topic, codec in (topics.documents[0], "zstd"), (topics.profiles, "none"), (topics.feedback, "gzip"):
        kcat(deployment, topic, b'{"id": "x", "text": "beacon"}', "-p", "0", "-k", "x", "-z", codec, "-H", b"caf\xe9=1")
    deployment.documents(*beacons("after"), partition=0)
    with deployment.worker(variables={"APP_VERSION": "1.4.2", "BROKER_URL": "x://", "DJANGO_SETTINGS_MODULE": "x"}):
        letters = [dict(record.headers) for record in deployment.tail(topics.dead_letters).wait_for(3)]
        assert decided(deployment, 2) == ["after", "before"]
    assert sorted(letter["kind"] for letter in letters) == [b"document", b"feedback", b"profile"]
    assert all(b"not UTF-8" in letter["cause"] and letter["caf\\xe9"] == b"1" for letter in letters)


def test_expired_input_is_reported_and_a_deleted_journal_is_no_first_start(deployment):
    topic = deployment.topics.documents[0]
    deployment.profiles(watch("watcher"))
    deployment.documents(*beacons("before-the-first-start", "read"), partition=0)
    deployment.admin.delete_records({TopicPartition(topic, 0): 1})
    with deployment.worker() as worker:
        assert decided(deployment, 1) == ["read"]
        assert worker.stop() == 0
    deployment.documents(*beacons("lost-1", "lost-2", "kept"), partition=0)
    deployment.documents(*beacons("lost-3"), partition=1)
    deployment.admin.delete_records({TopicPartition(topic, 0): 4, TopicPartition(topic, 1): 1})
    with worker:
        assert decided(deployment, 2) == ["kept", "read"]
        eventually(lambda: worker.metric(f'input_expired_total{{topic="{topic}"}}') == 3)
        assert worker.http.ok("GET", "/api/operations")["input_expired"] == 3
        assert f"offsets 2 to 3 of {topic}, partition 0, expired" in worker.log
        assert worker.stop() == 0

    deployment.admin.delete_topics([deployment.topics.journal])
    deployment.empty_redis()
    assert worker.launch().wait() == 1
    assert "was deleted" in worker.log
    assert len(deployment.decisions()) == 2


def test_everything_fits_kafkas_default_limit_and_a_refused_write_is_outlived(deployment):
    topics = deployment.topics
    written = topics.journal, topics.profiles, topics.decisions, topics.dead_letters
    limit_records(deployment, KAFKAS_DEFAULT_LIMIT, *written)
    worker = deployment.worker().start()
    http = worker.http
    large = watch("watcher") | {"counter_examples": [noise(1_500_000)]}
    http.ok("PUT", "/api/profiles/watcher", large)
    http.ok("POST", "/api/documents", {"id": "large", "text": f"beacon {noise(3_000_000)}"})
    deployment.documents(noise(2_000_000).encode())
    (letter,) = deployment.tail(topics.dead_letters).wait_for(1)
    assert noise(2_000_000).encode().startswith(letter.value) and "truncated" in dict(letter.headers)

    limit_records(deployment, 50, topics.journal)
    eventually(lambda: http.post("/api/documents", json=beacons("refused")).status_code == 503)
    assert "MessageSizeTooLarge" in http.get("/healthz").json()["detail"]
    limit_records(deployment, KAFKAS_DEFAULT_LIMIT, topics.journal)
    eventually(lambda: http.post("/api/documents", json=beacons("refused")).is_success)
    assert http.get("/healthz").is_success
    assert decided(deployment, 2) == ["large", "refused"]

    worker.kill()
    deployment.empty_redis()  # so the pieces are read again
    assert worker.start().http.ok("GET", "/api/profiles/watcher") == large
    assert decided(deployment, 2) == ["large", "refused"]


def test_the_journal_brings_back_sources_destinations_and_keys_and_shows_no_secret(deployment):
    def copies():
        entries = deployment.journal().values()
        return [event.sealed for entry in entries for event in entry.events if isinstance(event, Registered)]

    def listed(path):
        return worker.http.ok("GET", path)["items"]

    worker = deployment.worker("--allow-private-fetch", token="a-token-for-the-workers").start()
    kept, revoked = (worker.http.ok("POST", "/api/keys", {"name": name, "role": "viewer"})["key"] for name in "ab")
    eventually(copies)
    worker.http.ok("DELETE", "/api/keys/b")
    with Site({}) as site:
        worker.http.ok("POST", "/api/sources", {"url": f"{site.url}/feed"})
        worker.http.ok("PUT", "/api/destinations/hook", {"url": f"{site.url}/quokka"})
        cipher = cipher_of(Secret(worker.token), deployment.prefix)
        eventually(lambda: any(b"quokka" in zstandard.decompress(cipher.decrypt(one)[1:]) for one in copies()))
        worker.kill()
        deployment.empty_redis()
        worker.start()
        eventually(lambda: listed("/api/destinations"))
        assert [one["url"] for one in listed("/api/sources")] == [f"{site.url}/feed"]
        assert [Http(worker.url, key).get("/api/profiles").status_code for key in (kept, revoked)] == [200, 401]
        worker.kill()
    assert "quokka" not in repr(deployment.journal())

    deployment.empty_redis()
    worker = deployment.worker(token="a-stranger-to-the-journal").start()
    assert "under another token" in worker.log
    assert listed("/api/destinations") == []


def test_a_worker_does_not_join_workers_of_another_version(deployment):
    other = KafkaConsumer(deployment.topics.feedback, bootstrap_servers=deployment.kafka, group_id=deployment.prefix)
    deployment.callback(other.close)
    other.partitions_for_topic(deployment.topics.feedback)
    eventually(lambda: other.poll(2000) is not None and other.assignment())
    worker = deployment.worker().launch()
    assert worker.wait() == 1
    assert "To upgrade, stop them all" in worker.log
    assert deployment.end_of(deployment.topics.journal) == 0
