"""Makes the fixtures in `v1/` that are missing. It needs the code and test helpers of commit ce210e6:

git worktree add /tmp/v1 ce210e6
PYTHONPATH=/tmp/v1/shared:/tmp/v1/agents:/tmp/v1/tests:tests python -m upgrade.make_v1
"""

import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

import starsieve
from serving import Serve, eventually
from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.redis import LocalRedis
from upgrade import news, scenario, stored
from upgrade.captured import capture
from upgrade.over_http import Remote, shown
from worker.deployment import Deployment
from worker.faults import crashing

COMMIT = "ce210e6"
WINDOWS = ("--window-pages", 250)
FOR_EVER = ("--feedback-wait", 10**10)


def filter_parts(filler, similarity):
    sieve = starsieve.Filter(similarity)
    documents, decisions = scenario.play(sieve, filler)
    names = sieve.profile_ids()
    assert sieve._profiles["drift"].judgements["turns"].any(), "the change of interest went unnoticed"
    return {
        "common": sieve.common_parts(),
        "profiles": {name: sieve.profile_parts(name) for name in names},
        "documents": documents,
        "documents_seen": sieve.documents_seen,
        "decisions": msgspec.json.decode(msgspec.json.encode(decisions)),
        "definitions": {name: msgspec.to_builtins(sieve.profile(name)) for name in names},
        "reports": {name: msgspec.to_builtins(sieve.report(name)) for name in names},
    }


def library(folder):
    """With a level zoomed into, documents added later, and a cluster removed."""
    made = starsieve.Library(news.items("shelved", 150, share=0.8))
    made.view([1])
    made.add(news.items("added", 20, share=0.8))
    made.remove_cluster([2])
    made.save(folder / "news.library")
    levels = [(path, made.view(path).topics) for path in ([], [1])]
    paths = [[*path, topic.number] for path, topics in levels for topic in topics]
    topics = [(path, [each.id for each in made.titles(path[:-1], topic=path[-1]).items]) for path in paths]
    pages = [msgspec.to_builtins(made.document(each.id)) for each in made.titles().items]
    return {"file": (folder / "news.library").read_bytes(), "topics": topics, "pages": pages}


def live_through_the_scenario(http):
    """The process must let feedback wait only briefly, so that some becomes a dead letter."""
    remote = Remote(http)
    documents, _ = scenario.play(remote, filler=0)
    remote.put_profile(scenario.BEACON)
    remote.feedback("grain", "never-sent", True)
    eventually(lambda: http.every("/api/dead-letters") and len(http.ok("GET", "/api/windows")["items"]) >= 2, 240)
    return documents


def add_the_tail(http, send):
    remote = Remote(http)
    http.ok("POST", "/api/profiles", scenario.TAIL_PROFILE)
    send(scenario.TAIL)
    for each in [each for each in scenario.TAIL if each["meta"]["subject"] == "grain"][:3]:
        remote.feedback("grain", each["id"], True)
    remote.feedback("stars", scenario.AWAITED["id"], False)


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def serve(folder):
    """One life: the folder after a clean stop and its export, then the folder after a kill."""
    with Serve(folder, *WINDOWS, "--feedback-wait", 0.5) as server:
        documents = live_through_the_scenario(server.http)
        server.http.put("/api/libraries/news", content=library(folder)["file"]).raise_for_status()
        assert server.stop() == 0
    with Serve(folder, *WINDOWS, *FOR_EVER) as server:
        Remote(server.http).feedback("grain", scenario.AWAITED["id"], True)
        closed = shown(server.http) | {"documents": documents}
        export = {"file": server.http.get("/api/export").content} | {
            key: closed[key] for key in ("definitions", "reports", "decisions", "documents")
        }
        assert server.stop() == 0
    closed["files"] = files_of(server.data)
    with Serve(folder, *WINDOWS, *FOR_EVER) as server:
        add_the_tail(server.http, lambda tail: server.http.ok("POST", "/api/documents", tail))
        killed = shown(server.http) | {"documents": documents + scenario.TAIL}
    killed["files"] = files_of(server.data)
    with closing(sqlite3.connect(shutil.copytree(server.data, folder / "copy") / "starsieve.sqlite3")) as sql:
        unsaved = (
            "SELECT count(*) FROM journal JOIN readers ON name = 'decider' AND journal.position >= readers.position"
        )
        assert sql.execute(unsaved).fetchone()[0] >= 6, "a snapshot came before the kill"
    return {"serve-closed": closed, "serve-killed": killed, "export": export}


@contextmanager
def deployed(folder, prefix):
    with (
        LocalKafka(folder / "kafka") as kafka,
        LocalRedis(folder / "redis") as redis,
        Deployment(folder, kafka.address, redis.url, prefix, options=WINDOWS) as deployment,
    ):
        with deployment.worker("--feedback-wait", 0.5) as worker:
            documents = live_through_the_scenario(worker.http)
            deployment.documents(b'{"cut short": ')
            deployment.wait_for_feedback()
            assert worker.stop() == 0
        yield deployment, documents


def send_and_wait(deployment, worker, documents):
    deployment.documents(*documents, partition=0)
    eventually(lambda: worker.http.get(f"/api/documents/{documents[-1]['id']}").is_success)
    time.sleep(3)  # for the decisions to be published and listed


def worker_killed(folder):
    """Its journal goes on past the snapshots with entries that were published, and ends with one that was not."""
    with deployed(folder, "v1-killed") as (deployment, documents):
        with deployment.worker(*FOR_EVER) as worker:
            Remote(worker.http).feedback("grain", scenario.AWAITED["id"], True)
            assert worker.stop() == 0
        crashes = {"program": crashing.PROGRAM, "variables": {"CRASHES": str(folder)}}
        with deployment.worker(*FOR_EVER, "--snapshot-interval", 3600, **crashes) as worker:
            before = deployment.end_of(deployment.topics.journal)
            add_the_tail(worker.http, lambda tail: send_and_wait(deployment, worker, tail))
            said = shown(worker.http)
            (folder / f"crash-{worker.process.pid}-1").touch()
            deployment.documents(*scenario.UNDECIDED, partition=0)
            worker.wait()
        deployment.documents(*scenario.UNREAD, partition=1)
        assert deployment.snapshot_position() <= before
        servers = capture(deployment)
        assert not any(b"undecided" in each[4] for each in servers["topics"]["v1-killed.decisions"]["records"])
        more = {"documents": documents + scenario.TAIL, "snapshot_position": deployment.snapshot_position()}
        return said | more | {"servers": servers}


def worker_damaged(folder):
    """A second worker came and left at once, after which the first stored some profiles without most of their parts."""
    with deployed(folder, "v1-damaged") as (deployment, documents):
        with deployment.worker() as worker:
            send_and_wait(deployment, worker, scenario.TAIL[:1])
            second = deployment.worker().launch()
            eventually(lambda: "Released shards" in worker.log, 240)
            second.stop()
            eventually(lambda: worker.metric("shards_owned") == deployment.shards)
            send_and_wait(deployment, worker, scenario.TAIL[1:])
            said = shown(worker.http)
            assert worker.stop() == 0
        servers = capture(deployment)
        again = deployment.worker().launch()
        assert again.wait(60) and "lacks its part" in again.log, "the handover did no damage this time"
        more = {"documents": documents + scenario.TAIL, "snapshot_position": deployment.snapshot_position()}
        return said | more | {"servers": servers}


MAKERS = {
    "filter": lambda _: {"filter": filter_parts(4100, "cosine")},
    "filter-young": lambda _: {"filter-young": filter_parts(0, "information")},
    "library": lambda folder: {"library": library(folder)},
    "serve-closed": serve,
    "worker-killed": lambda folder: {"worker-killed": worker_killed(folder)},
    "worker-damaged": lambda folder: {"worker-damaged": worker_damaged(folder)},
}

if __name__ == "__main__":
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=Path(starsieve.__file__).parent, text=True)
    if not head.startswith(COMMIT):
        raise SystemExit(__doc__)
    for first, make in MAKERS.items():
        if not any(stored.FOLDER.glob(f"{first}.*")):
            with tempfile.TemporaryDirectory() as scratch:
                for name, fixture in make(Path(scratch)).items():
                    stored.save(name, fixture)
