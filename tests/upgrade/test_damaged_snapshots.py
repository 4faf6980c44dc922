"""Version 1 could store a shard's profiles without most of their parts. Here it has done so to shards 0 and 1."""

from serving import run
from upgrade import checks, stored
from upgrade.captured import reinstated
from upgrade.over_http import shown

DAMAGED = {"unjudged", "examples", "beacon", "grain", "stars", "watch"}
LATE = 150  # an entry of the journal, after which only `grain` and `beacon` were saved again


def test_the_journal_brings_back_everything(tmp_path, kafka, redis_server):
    saved = stored.load("worker-damaged")
    with reinstated(saved["servers"], tmp_path, kafka, redis_server) as deployment:
        with deployment.worker() as worker:
            deployment.wait_for_snapshots()
            assert worker.stop() == 0
        deployment.expire_journal(LATE)
        with deployment.worker() as worker:
            now = shown(worker.http)
            for name, report in saved["reports"].items():
                assert checks.judgements(now["reports"][name]) == checks.judgements(report), name
                # Its count is rebuilt from the history, which must not know that it got the erased document.
                erased = name == "grain"
                assert now["reports"][name]["summary"]["deliveries"] == report["summary"]["deliveries"] - erased, name
            assert checks.holds(now["definitions"], saved["definitions"])
            checks.assert_goes_on(worker.http, saved)
            assert worker.stop() == 0


def test_without_the_journals_start_what_is_left_comes_back_and_the_rest_is_named(tmp_path, kafka, redis_server):
    saved = stored.load("worker-damaged")
    with reinstated(saved["servers"], tmp_path, kafka, redis_server) as deployment:
        refused = run("export", tmp_path / "export", "--redis", redis_server.url, "--prefix", deployment.prefix)
        assert (refused.returncode, "is damaged" in refused.stderr, (tmp_path / "export").exists()) == (1, True, False)
        deployment.expire_journal(LATE)
        with deployment.worker() as worker:
            now = shown(worker.http)
            for name in saved["definitions"].keys() - DAMAGED:
                checks.assert_same_facts(now["reports"][name], saved["reports"][name])
            for name in saved["definitions"].keys() - DAMAGED | {"grain", "beacon"}:
                assert checks.holds(now["definitions"][name], saved["definitions"][name])
            late = {each for each in checks.judgements(saved["reports"]["grain"]) if str(each[0]).startswith("late")}
            assert {each[0] for each in late} <= {each[0] for each in checks.judgements(now["reports"]["grain"])}
            for name in DAMAGED - now["definitions"].keys():
                assert name in worker.log
            assert worker.stop() == 0  # the next test needs the group empty
