"""The history, sources and destinations through crashes, handovers and a lost Redis."""

from itertools import islice
from threading import Event

from delivery.conftest import OPTIONS
from delivery.receivers import SECRET, item, rss
from serving import Serve, eventually, sent_events


def ids(decisions):
    return [decision["id"] for decision in decisions]


def test_a_cursor_means_the_same_on_every_worker(cluster, word):
    watching, idle = (worker.http for worker in cluster.workers)
    start = "".join(ids(watching.ok("GET", "/api/decisions", limit=1)["items"]))
    watching.ok("POST", "/api/profiles", [{"id": f"{word}{number}", "always": [word]} for number in range(12)])
    with watching.stream("GET", "/api/decisions/stream", params={"after": start}) as stream:
        for turn in range(5):
            watching.ok("POST", "/api/documents", [{"text": f"{word} {turn} {number}"} for number in range(3)])
        streamed = ids(islice((one for one in sent_events(stream) if one["profile_id"].startswith(word)), 180))
    assert ids(idle.every("/api/decisions"))[-180:] == streamed
    for cut in (7, 90):
        with idle.stream("GET", "/api/decisions/stream", headers={"Last-Event-ID": streamed[cut - 1]}) as stream:
            assert ids(islice(sent_events(stream), 180 - cut)) == streamed[cut:]


def test_a_delete_and_a_backfill_in_one_journal_entry_hide_only_what_came_before(cluster, word):
    first, second = (worker.http for worker in cluster.workers)
    first.ok("PUT", f"/api/profiles/{word}", {"always": [f"{word}old"]})
    first.ok("POST", "/api/documents", [{"id": f"{word}{age}", "text": f"{word}{age}"} for age in ("old", "new")])
    eventually(lambda: first.decisions(word))
    producer = cluster.new_producer(linger_ms=1000)  # so that both are in one batch, and are fetched together
    again = {"always": [f"{word}new"], "backfill": True}
    cluster.send(cluster.topics.profiles, None, again, key=word.encode(), producer=producer)
    for http in (first, second):
        eventually(lambda http=http: [one["doc_id"] for one in http.decisions(word)] == [f"{word}new"])


def begin(http, web, word):
    """A source, and a webhook whose first message is cut off by the fault. Returns what lets it be answered."""
    arrived, released = Event(), Event()
    web.answers["/feed"] = rss(item(1, f"{word} one"))
    web.answers["/hook"] = lambda _: arrived.set() or (released.wait(120) and (200, {}))
    http.ok("PUT", f"/api/profiles/{word}", {"always": [word]})
    http.ok("PUT", f"/api/destinations/{word}", {"url": f"{web.url}/hook", "profiles": [word], "secret": SECRET})
    http.ok("POST", "/api/sources", {"url": f"{web.url}/feed", "every": 0.3})
    assert arrived.wait(60)
    eventually(lambda: http.every("/api/sources")[0]["documents"])
    return released


def assert_goes_on(http, web, word, others=()):
    """The message that was cut off comes again under its id, and nothing else does."""
    web.answers["/feed"] = rss(item(2, f"{word} two"), item(1, f"{word} one"))
    expected = [f"{web.url}/feed#1", *others, f"{web.url}/feed#2"]
    eventually(lambda: sorted(web.doc_ids("/hook")) == sorted(expected))
    cut_off, repeat, *_ = web.hook("/hook")
    assert cut_off == repeat
    (source,) = eventually(lambda: [one for one in http.every("/api/sources") if one["documents"] == 2])
    assert [request.status for request in web.asked("/feed")].count(200) == 2
    http.ok("DELETE", f"/api/sources/{source['id']}")
    http.ok("DELETE", f"/api/destinations/{word}")


def test_serve_loses_nothing_to_a_kill_or_to_a_full_history(tmp_path, web, word):
    with Serve(tmp_path, *OPTIONS, "--history-mb", 1) as server:
        released = begin(server.http, web, word)
        flood = [{"id": f"{word}{number}", "text": f"{word} {number} " + "padding " * 1000} for number in range(400)]
        server.http.ok("POST", "/api/documents", flood)
        assert len(server.http.decisions(word)) < 200
    released.set()
    with server:
        assert_goes_on(server.http, web, word, [document["id"] for document in flood])


def test_workers_lose_nothing_to_an_emptied_redis_and_a_killed_leader(cluster, web, word):
    processes = cluster.workers[0].http.ok("GET", "/api/operations")["processes"]
    owner = next(process["name"] for process in processes for shard in process["shards"] if shard["shard"] == 0)
    leader, other = sorted(cluster.workers, key=lambda worker: not owner.endswith(f":{worker.process.pid}"))
    released = begin(other.http, web, word)
    other.http.ok("PUT", f"/api/profiles/{word}-kept", {"always": [f"{word}gone"]})
    other.http.ok("POST", "/api/documents", [{"id": name, "text": f"{word}gone {name}"} for name in (word, "kept")])
    other.http.ok("DELETE", f"/api/documents/{word}")
    cluster.empty_redis()
    cluster.wait_for_snapshots()
    eventually(lambda: cluster.redis.exists(f"{cluster.prefix}:registry"))
    leader.kill()
    released.set()
    assert_goes_on(other.http, web, word)
    leader.start()
    assert [one["doc_id"] for one in leader.http.decisions(f"{word}-kept")] == ["kept"]
