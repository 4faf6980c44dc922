"""What is checked at the end of a run, besides the decisions and dead letters."""

import json
from collections import defaultdict

import msgspec

from serving import Serve, eventually, run, segment
from worker.faults.load import STEADY_PROFILES


def windows(deployment):
    """The published clusters of each."""
    found = defaultdict(list)
    for record in deployment.tail(deployment.topics.clusters).read():
        cluster = json.loads(record.value)
        found[cluster["window"]].append(cluster)
    return found


def check_windows(deployment):
    """Each is published once and whole, and in order. Returns how many there are."""
    published = windows(deployment)
    assert list(published) == sorted(published)
    for clusters in published.values():
        assert len(clusters) == len({each["cluster_id"] for each in clusters}) == clusters[0]["window_clusters"]
    return len(published)


def check_history(deployment, http):
    """The API lists what was published."""
    published = deployment.decisions()
    for name in (f"p{number}" for number in range(STEADY_PROFILES)):
        expected = [each["id"] for each in published if each["profile_id"] == name]
        eventually(lambda name=name, expected=expected: len(http.decisions(name)) >= len(expected))
        assert [each["id"] for each in http.decisions(name)] == expected


def check_profiles(http, sieve, exactly):
    """They are the library's: in all that they have learned if `exactly`, and otherwise in their facts."""

    def compared(report):
        judgements = [(each["doc_id"], each["relevant"], each["delivered"]) for each in report["judgements"]]
        return report if exactly else (judgements, report["summary"]["deliveries"])

    assert [each["id"] for each in http.every("/api/profiles")] == sieve.profile_ids()
    for name in sieve.profile_ids():
        path = f"/api/profiles/{segment(name)}"
        assert http.ok("GET", path) == _plain(sieve.profile(name))
        assert compared(http.ok("GET", f"{path}/report")) == compared(_plain(sieve.report(name))), name


def check_export(deployment, sieve):
    """An export of Redis alone brings every profile into another deployment."""
    file = deployment.folder / "export.jsonl.gz"
    exported = run("export", file, "--redis", deployment.redis_url, "--prefix", deployment.prefix)
    assert exported.returncode == 0, exported.stderr
    with Serve(deployment.folder / "imported") as server:
        server.http.post("/api/import", content=file.read_bytes()).raise_for_status()
        check_profiles(server.http, sieve, exactly=False)


def _plain(value):
    return json.loads(msgspec.json.encode(value))
