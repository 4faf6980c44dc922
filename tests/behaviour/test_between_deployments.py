"""What needs both deployments, or only has meaning on Kafka."""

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
