"""Any worker speaks for the whole system, and each window is published once."""

import json
import signal

import msgspec

from serving import eventually
from starsieve.windows.rules import WindowRules
from starsieve_agents.pipeline.clusterer.follower import Clusterer
from worker import made_up
from worker.conftest import QUICK
from worker.deployment import Deployment
from worker.faults import crashing

CENTURY = 100 * 365 * 86_400  # a window of an hour would close early whenever the test runs across a full hour


def start_two(deployment, *options, **settings):
    workers = [deployment.worker(*options, **settings).launch() for _ in range(2)]
    for worker in workers:
        worker.wait_until_ready()
    eventually(lambda: [worker.metric("shards_owned") for worker in workers if worker.ready] == [2, 2])
    return workers


def test_either_worker_answers_for_every_profile(deployment):
    deployment.profiles(*made_up.profiles(12))
    one, other = workers = start_two(deployment)
    documents = made_up.documents(200)
    one.http.ok("POST", "/api/documents", documents)
    deployment.wait_for_snapshots()
    assert 0 < one.metric("profiles") == 12 - other.metric("profiles") < 12

    published = deployment.decisions()
    for name in (f"p{number}" for number in range(12)):
        expected = [decision for decision in published if decision["profile_id"] == name]
        assert one.http.decisions(name) == other.http.decisions(name) == expected != []
        one.http.ok("POST", "/api/feedback", {"profile_id": name, "doc_id": expected[0]["doc_id"], "relevant": False})
        assert one.http.ok("GET", f"/api/profiles/{name}/report")["summary"]["rejected"] == 1
    deployment.wait_for_snapshots()
    for view in "report", "near-misses", "questions":
        paths = [f"/api/profiles/p{number}/{view}" for number in range(12)]
        assert [one.http.ok("GET", path) for path in paths] == [other.http.ok("GET", path) for path in paths]
    for worker in workers:
        operations = worker.http.ok("GET", "/api/operations")
        assert (operations["profiles"], operations["funnel"]["documents"]) == (12, 200)
        assert sorted(shard["shard"] for each in operations["processes"] for shard in each["shards"]) == [0, 1, 2, 3]
        assert worker.http.get("/table").status_code == worker.http.get("/router").status_code == 404

    # What is erased or deleted leaves Redis, and stays hidden from a worker that reads the output topics anew.
    erased = published[0]["doc_id"]
    one.http.ok("DELETE", f"/api/documents/{erased}")
    other.http.ok("DELETE", "/api/profiles/p11")
    deployment.wait_for_snapshots()
    fields = [
        field
        for key in deployment.redis.keys(f"{deployment.prefix}:*:profiles:*")
        for field in deployment.redis.hkeys(key)
    ]
    assert {field.partition(b"\0")[2].decode() for field in fields} - {""} == {f"p{number}" for number in range(11)}
    other.process.send_signal(signal.SIGUSR2)  # Faust's own worker would open a debugger
    assert other.stop() == 0
    shown = other.start().http.every("/api/decisions")
    kept = [decision for decision in published if decision["doc_id"] != erased and decision["profile_id"] != "p11"]
    assert sorted(decision["id"] for decision in shown) == sorted(decision["id"] for decision in kept)


def test_each_window_is_published_once_though_its_worker_dies_half_way(deployment, tmp_path):
    windows = ["--clustering", "--window", f"{CENTURY}s", "--window-pages", 100, "--clusters", 4]
    workers = start_two(deployment, *windows, program=crashing.PROGRAM, variables={"CRASHES": str(tmp_path)})
    clusters = deployment.tail(deployment.topics.clusters)
    deployment.documents(*made_up.documents(150, seed=1))
    clusters.wait_for(4)

    processes = workers[0].http.ok("GET", "/api/operations")["processes"]
    leader, follower = workers if processes[0]["shards"][0]["shard"] == 0 else reversed(workers)
    (tmp_path / f"crash-{leader.process.pid}-window").touch()
    deployment.documents(*made_up.documents(200, seed=2))
    assert leader.wait() == -signal.SIGKILL
    published = [json.loads(record.value) for record in clusters.wait_for(12)]

    oracle = Clusterer(WindowRules(seconds=CENTURY, max_pages=100, k=4))
    expected = [message for place, entry in deployment.journal().items() for message in oracle.apply(place, entry)]
    assert published == json.loads(msgspec.json.encode(expected))
    assert [window["window"] for window in follower.http.ok("GET", "/api/windows")["items"]] == [3, 2, 1]

    # With its snapshot lost and the journal expired, it still uses no window's number again.
    assert follower.stop() == 0
    deployment.expire_journal(deployment.snapshot_position())
    deployment.redis.delete(f"{deployment.prefix}:clusterer")
    follower.start()
    deployment.documents(*made_up.documents(101, seed=3))
    assert [json.loads(record.value)["window"] for record in clusters.wait_for(16)[12:]] == [4] * 4

    # A window over which the clusterer always dies is set aside.
    (tmp_path / f"crash-{follower.process.pid}-clustering").touch()
    deployment.documents({"id": "fatal", "text": "wheat"}, *made_up.documents(250, seed=4), partition=0)
    (letter,) = deployment.tail(deployment.topics.dead_letters).wait_for(1)
    assert b"could not be clustered" in dict(letter.headers)["cause"]
    assert [json.loads(record.value)["window"] for record in clusters.wait_for(20)[16:20]] == [5] * 4


def test_a_worker_without_a_shard_still_serves_the_api(tmp_path, kafka, redis_server, prefix):
    with Deployment(tmp_path, kafka.address, redis_server.url, prefix, shards=1, options=QUICK) as deployment:
        workers = [deployment.worker().launch() for _ in range(2)]
        eventually(lambda: sorted(one.metric("shards_owned") for one in workers if one.ready) == [0, 1], seconds=240)
        spare = min(workers, key=lambda worker: worker.metric("shards_owned")).http
        spare.ok("PUT", "/api/profiles/watcher", made_up.watch("watcher"))
        spare.ok("POST", "/api/documents", made_up.beacons("one"))
        assert spare.ok("GET", "/api/profiles/watcher/report")["summary"]["deliveries"] == 1
        deployment.wait_for_snapshots()
        assert spare.ok("GET", "/api/documents/one")["text"] == "beacon number one"
        assert [decision["doc_id"] for decision in spare.decisions("watcher")] == ["one"]
