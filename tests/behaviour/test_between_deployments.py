"""What needs both deployments, or only has meaning on Kafka."""

import json

from behaviour.deployments import unique_word
from serving import eventually, run


def test_a_profile_moves_to_kafka_and_back_with_what_it_learned(embedded, on_kafka, redis_server, tmp_path):
    word, file = embedded.watch(keywords="orchards"), tmp_path / "profiles.jsonl.gz"

    def teach(system, name):
        judged = {"profile_id": word, "doc_id": name, "relevant": True, "document": {"text": f"{name} orchards"}}
        system.http.ok("POST", "/api/feedback", judged)

    def move(target, *source):
        if run("export", file, "--only", word, *source).returncode == 0:
            assert run("import", file, "--url", target.http.base_url).stderr == "Imported 1 profile\n"
        return target.judgements(word)

    teach(embedded, "apple")
    assert move(on_kafka, "--url", embedded.http.base_url) == {"apple": True}
    teach(on_kafka, "pear")
    assert move(embedded, "--url", on_kafka.http.base_url) == {"apple": True, "pear": True}
    teach(on_kafka, "plum")
    from_snapshots = ("--redis", redis_server.url, "--prefix", on_kafka.topics.prefix)
    eventually(lambda: move(embedded, *from_snapshots) == {"apple": True, "pear": True, "plum": True})


def test_trace_headers_and_the_source_reach_the_decision(on_kafka):
    word, trace = on_kafka.watch(), b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    sent = on_kafka.send("document", {"text": word}, headers=[("traceparent", trace), ("private", b"stays behind")])
    (decision,) = eventually(lambda: on_kafka.published(word))
    assert decision["source"] == {"topic": sent.topic, "partition": 0, "offset": sent.offset}
    (record,) = [one for one in on_kafka.records(on_kafka.topics.decisions) if one.key == word.encode()]
    assert list(record.headers) == [("traceparent", trace)]


def test_a_null_value_means_nothing_for_documents_or_feedback(on_kafka):
    assert "null" in on_kafka.refusal("document", None, key="gone")
    assert "null" in on_kafka.refusal("feedback", None, key="gone")


def test_edits_over_http_and_over_kafka_end_in_the_profiles_topic(on_kafka):
    kept, deleted, edited = unique_word(), on_kafka.watch(), on_kafka.watch()
    on_kafka.http.ok("PUT", f"/api/profiles/{kept}", {"keywords": "wheat"})
    on_kafka.http.ok("DELETE", f"/api/profiles/{deleted}")
    on_kafka.http.ok("PUT", f"/api/profiles/{edited}", {"keywords": "corn"})

    def latest():
        return {
            record.key.decode(): record.value for record in on_kafka.records(on_kafka.topics.profiles) if record.key
        }

    eventually(lambda: b"corn" in latest().get(edited, b""))
    assert latest()[deleted] is None
    for name in kept, edited:
        assert json.loads(latest()[name]) == on_kafka.http.ok("GET", f"/api/profiles/{name}")


def test_a_delete_and_a_backfill_that_arrive_together(on_kafka):
    word = on_kafka.watch()
    on_kafka.http.ok("POST", "/api/documents", {"id": word, "text": word})
    on_kafka.worker.pause()
    on_kafka.send("profile", None, key=word)
    on_kafka.send("profile", {"always": [word], "backfill": True}, key=word)
    on_kafka.worker.resume()
    eventually(lambda: len(on_kafka.published(word)) == 2)
    eventually(lambda: [one["backfill"] for one in on_kafka.http.decisions(word)] == [True])
