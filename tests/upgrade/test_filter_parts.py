"""The parts that version 1 of `Filter` gave out."""

import msgspec
import pytest

from starsieve import Filter, Profile
from upgrade import stored
from upgrade.checks import LATER, assert_same_facts, assert_still_taught, judgements
from upgrade.scenario import ERASED


@pytest.fixture(scope="module", params=["filter", "filter-young"])
def saved(request):
    return stored.load(request.param)


@pytest.fixture
def sieve(saved):
    return Filter.restore(saved["common"], saved["profiles"])


def plain(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def assert_whole(sieve, saved):
    assert sieve.profile_ids() == list(saved["definitions"])
    for name, definition in saved["definitions"].items():
        assert plain(sieve.profile(name)) == plain(msgspec.convert(definition, Profile))
        assert_same_facts(plain(sieve.report(name)), saved["reports"][name])
    for each in saved["decisions"]:
        if each["relevant"] and each["profile_id"] in sieve and each["doc_id"] != ERASED["id"]:
            assert sieve.why_not(each["profile_id"], each["doc_id"]).stage == "delivered"
            assert sieve.knows(each["profile_id"], each["doc_id"])


def test_profiles_open_whole_and_go_on_as_they_were_taught(sieve, saved):
    assert_whole(sieve, saved)
    assert sieve.documents_seen == saved["documents_seen"]
    for document in saved["documents"][-50:-2]:
        assert sieve.document(document["id"]).meta == document["meta"]
    assert sieve.document(ERASED["id"]) is None
    assert not sieve.knows("grain", ERASED["id"])
    assert_still_taught(plain(sieve.process(LATER)))


def test_another_filter_adopts_them_whole(saved):
    sieve = Filter()
    for parts in saved["profiles"].values():
        sieve.adopt(parts)
    assert_whole(sieve, saved)


def test_no_earlier_delivery_comes_again(sieve, saved):
    latest = {document["id"]: document for document in saved["documents"] if document != ERASED}
    assert sieve.process(latest.values()) == []
    for name in ("grain", "unjudged", "backfilled"):
        earlier = {each["doc_id"] for each in saved["decisions"] if each["profile_id"] == name}
        again = sieve.put_profile(saved["definitions"][name] | {"backfill": True, "favour": "recall"})
        assert not earlier & {each.doc_id for each in again}


def test_an_update_is_decided_again_and_a_copy_is_marked(sieve, saved):
    [update] = [
        each
        for each in sieve.process([{"id": "updated", "text": "Wheat and corn harvest: barley next."}])
        if each.profile_id == "grain"
    ]
    assert update.id not in {each["id"] for each in saved["decisions"]}
    delivered = {each["doc_id"]: each["id"] for each in saved["decisions"] if each["profile_id"] == "grain"}
    original = [each for each in saved["documents"] if each["id"] in delivered and each["id"] != "updated"][-1]
    copies = sieve.process([original | {"id": "copy"}])
    assert [each.duplicate_of for each in copies if each.profile_id == "grain"] == [delivered[original["id"]]]


def test_old_judgements_can_be_corrected_taken_back_and_erased(sieve, saved):
    first, second, third, *rest = judgements(saved["reports"]["grain"])
    sieve.feedback("grain", first[0], not first[2])
    sieve.feedback("grain", second[0], None)
    sieve.erase(third[0])
    assert set(judgements(plain(sieve.report("grain")))) == {*rest, (*first[:2], not first[2], first[3])}


def test_a_star_that_was_judged_together_is_taken_back_together(sieve, saved):
    sieve.feedback("stars", saved["reports"]["stars"]["judgements"][0]["doc_id"], None, scope="star")
    assert sieve.report("stars").judgements == []


def test_the_changes_bring_the_store_up_to_date(sieve, saved):
    sieve.process(LATER[:20])
    changes = sieve.changes()

    def applied(parts, changed):
        return {name: part for name, part in (parts | changed).items() if part is not None}

    common = applied(saved["common"], changes.common)
    profiles = {name: applied(parts, changes.profiles.get(name, {})) for name, parts in saved["profiles"].items()}
    assert {name: parts.keys() for name, parts in profiles.items()} == {
        name: sieve.profile_parts(name).keys() for name in profiles
    }
    assert Filter.restore(common, profiles).process(LATER[20:]) == sieve.process(LATER[20:])
