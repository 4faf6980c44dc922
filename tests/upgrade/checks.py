"""What must hold of upgraded profiles, wherever they were stored."""

from serving import eventually
from upgrade.news import items
from upgrade.over_http import summaries
from upgrade.scenario import AWAITED, ERASED, WANTS

LATER = items("later", 300, share=0.6)


def judgements(report):
    """Of a report in its JSON form."""
    return [(each["doc_id"], each["title"], each["relevant"], each["delivered"]) for each in report["judgements"]]


def assert_same_facts(report, before):
    assert judgements(report) == judgements(before)
    assert report["summary"]["deliveries"] == before["summary"]["deliveries"]


def assert_still_taught(decisions):
    """`decisions` on LATER, in their JSON form, follow what the readers taught, also against their keywords."""
    for name in WANTS.keys() - {"unjudged"}:
        got = [each["meta"]["subject"] for each in decisions if each["profile_id"] == name and each["relevant"]]
        wanted = sum(each["meta"]["subject"] == WANTS[name] for each in LATER)
        right = got.count(WANTS[name])
        assert right >= 0.6 * wanted, f"{name} gets {right} of the {wanted} documents that it wants"
        assert right >= 0.9 * len(got), f"{name} gets {sorted(got)}"


def holds(now, before):
    """Whether all that was said before is still said. There may be new fields."""
    if isinstance(before, dict):
        return isinstance(now, dict) and all(holds(now.get(key), value) for key, value in before.items())
    if isinstance(before, list):
        return isinstance(now, list) and len(now) == len(before) and all(map(holds, now, before))
    return now == before


def assert_same_profiles(now, saved):
    """`now` is what an API shows."""
    assert now["definitions"].keys() == saved["definitions"].keys()
    for name, definition in saved["definitions"].items():
        assert holds(now["definitions"][name], definition)
        assert_same_facts(now["reports"][name], saved["reports"][name])


def assert_same_history(http, saved):
    for path, key in ("/api/decisions", "decisions"), ("/api/dead-letters", "dead_letters"):
        eventually(lambda path=path, key=key: len(http.every(path)) >= len(saved[key]))
        listed = {each["id"]: each for each in http.every(path)}
        for each in saved[key]:
            assert holds(listed.get(each["id"]), each), each
    for window, clusters in zip(saved["windows"], saved["clusters"], strict=True):
        assert holds(http.ok("GET", "/api/clusters", window=window["window"])["items"], clusters)


def decisions_on(http, documents):
    """Sends the documents, and gives all decisions once theirs are listed."""
    before, sent = sum(each["deliveries"] for each in summaries(http)), {each["id"] for each in documents}
    known = {each["id"] for each in http.every("/api/decisions")}
    http.ok("POST", "/api/documents", documents)
    made = sum(each["deliveries"] for each in summaries(http)) - before

    def listed():
        new = (each for each in http.every("/api/decisions") if each["id"] not in known and each["doc_id"] in sent)
        return sum(each["relevant"] for each in new)

    eventually(lambda: listed() >= made)
    return http.every("/api/decisions")


def assert_goes_on(http, saved, resent=True):
    """Nothing is delivered twice, and what was learned decides. `resent`: old documents are known as repeats."""
    for name in ("grain", "unjudged", "backfilled"):
        http.ok("POST", "/api/profiles", saved["definitions"][name] | {"backfill": True})
    latest = {each["id"]: each for each in saved["documents"] if each != ERASED and resent}
    decisions = decisions_on(http, [*latest.values(), *LATER])
    earlier = {(each["profile_id"], each["doc_id"]) for each in saved["decisions"] if each["relevant"]}
    old_ids = {each["id"] for each in saved["decisions"]}
    new = [each for each in decisions if each["id"] not in old_ids]
    assert not earlier & {(each["profile_id"], each["doc_id"]) for each in new}
    assert len({each["id"] for each in decisions}) == len(decisions)
    assert_still_taught([each for each in new if each["doc_id"] in {document["id"] for document in LATER}])


def assert_feedback_still_waits(http, **relevant):
    """By profile, the judgement of the document that had not come."""
    http.ok("POST", "/api/documents", AWAITED)
    for name, verdict in relevant.items():
        latest = http.ok("GET", f"/api/profiles/{name}/report")["judgements"]
        assert [each["relevant"] for each in latest if each["doc_id"] == AWAITED["id"]] == [verdict]


def assert_windows_go_on(http, saved):
    """Call it when enough documents have come to fill one."""

    def numbers():
        return [each["window"] for each in http.ok("GET", "/api/windows")["items"]]

    eventually(lambda: len(numbers()) > len(saved["windows"]), seconds=120)
    assert numbers()[::-1][: len(saved["windows"]) + 1] == list(range(1, len(saved["windows"]) + 2))
