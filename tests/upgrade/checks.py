"""What must hold of upgraded profiles, wherever they were stored."""

from upgrade.news import items
from upgrade.scenario import WANTS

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
