"""What workers of version 1 left in Kafka and Redis."""

import json

from serving import eventually, segment
from upgrade import checks, stored
from upgrade.captured import reinstated
from upgrade.over_http import shown
from upgrade.scenario import UNDECIDED, UNREAD

PENDING = [*UNDECIDED, *UNREAD]


def assert_published_once(deployment):
    decisions = deployment.decisions()
    assert len({each["id"] for each in decisions}) == len(decisions)
    letters = [dict(record.headers)["id"] for record in deployment.tail(deployment.topics.dead_letters).read()]
    assert len(set(letters)) == len(letters)
    clusters = [json.loads(record.value) for record in deployment.tail(deployment.topics.clusters).read()]
    assert len({(each["window"], each["cluster_id"]) for each in clusters}) == len(clusters)


def without_pending(http):
    """What the API shows, less the deliveries of documents that version 1 had not decided."""
    now = shown(http)
    for name, report in now["reports"].items():
        for document in PENDING:
            verdict = http.ok("POST", f"/api/profiles/{segment(name)}/why-not", {"doc_id": document["id"]})
            report["summary"]["deliveries"] -= verdict["stage"] == "delivered"
    return now


def test_snapshots_and_the_journal_after_them_open_whole(tmp_path, kafka, redis_server):
    saved = stored.load("worker-killed")
    with reinstated(saved["servers"], tmp_path, kafka, redis_server) as deployment:
        deployment.expire_journal(20)  # so the snapshots are needed
        with deployment.worker() as worker:
            http = worker.http
            eventually(lambda: len(http.decisions("beacon")) >= len(PENDING))
            assert [each["doc_id"] for each in http.decisions("beacon")] == [each["id"] for each in PENDING]
            checks.assert_same_profiles(without_pending(http), saved)
            checks.assert_same_history(http, saved)
            assert worker.stop() == 0
        with deployment.worker() as worker:
            checks.assert_same_profiles(without_pending(worker.http), saved)
            checks.assert_feedback_still_waits(worker.http, grain=True, stars=False)
            checks.assert_goes_on(worker.http, saved)
            checks.assert_windows_go_on(worker.http, saved)
        assert_published_once(deployment)
