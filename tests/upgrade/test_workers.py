"""What workers of version 1 left in Kafka and Redis."""

import json

from serving import eventually
from upgrade import checks, stored
from upgrade.captured import reinstated
from upgrade.over_http import shown
from upgrade.scenario import UNDECIDED, UNREAD


def assert_published_once(deployment):
    decisions = deployment.decisions()
    assert len({each["id"] for each in decisions}) == len(decisions)
    letters = [dict(record.headers)["id"] for record in deployment.tail(deployment.topics.dead_letters).read()]
    assert len(set(letters)) == len(letters)
    clusters = [json.loads(record.value) for record in deployment.tail(deployment.topics.clusters).read()]
    assert len({(each["window"], each["cluster_id"]) for each in clusters}) == len(clusters)


def without(saved, documents):
    """What the API showed, but for deliveries of these documents."""
    names = {each["id"] for each in documents}
    for each in saved["decisions"]:
        if each["relevant"] and each["doc_id"] in names:
            saved["reports"][each["profile_id"]]["summary"]["deliveries"] -= 1
    return saved


def test_snapshots_and_the_journal_after_them_open_whole(tmp_path, kafka, redis_server):
    saved, pending = stored.load("worker-killed"), [*UNDECIDED, *UNREAD]
    with reinstated(saved["servers"], tmp_path, kafka, redis_server) as deployment:
        deployment.expire_journal(20)  # so the snapshots are needed
        with deployment.worker() as worker:
            http = worker.http
            eventually(lambda: len(http.decisions("beacon")) >= len(pending))
            checks.decisions_on(http, [])
            assert [each["doc_id"] for each in http.decisions("beacon")][:-1] == [each["id"] for each in pending]
            now = shown(http)
            later = [*pending, {"id": http.decisions("beacon")[-1]["doc_id"]}]
            checks.assert_same_profiles(without(now, later), saved)
            checks.assert_same_history(http, saved)
            assert worker.stop() == 0
        with deployment.worker() as worker:
            checks.assert_same_profiles(without(shown(worker.http) | {"decisions": now["decisions"]}, later), saved)
            checks.assert_feedback_still_waits(worker.http, grain=True, stars=False)
            checks.assert_goes_on(worker.http, saved)
            checks.assert_windows_go_on(worker.http, saved)
        assert_published_once(deployment)
