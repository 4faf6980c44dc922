"""What a reader has said is kept as facts, and whatever is derived follows from them."""

import random

import msgspec
import numpy as np
import pytest

from library.streams import documents, profile, story
from starsieve import Filter, Profile
from starsieve.errors import UnreadableState
from starsieve.matching.network import load_model
from starsieve.storage.derived_parts import StoredBeliefs, StoredGraph
from starsieve.storage.parts import pack, unpack
from starsieve.stream.recent import RECENT


def saved(sieve):
    return sieve.common_parts(), {name: sieve.profile_parts(name) for name in sieve.profile_ids()}


def follow(sieve, stream, wanted, names_missed=0):
    for start in range(0, len(stream), 20):
        for each in sieve.process(stream[start : start + 20]):
            sieve.feedback("grain", each.doc_id, each.meta["subject"] == wanted)
        for each in stream[start : start + 20] if start < names_missed else ():
            if each["meta"]["subject"] == wanted:
                sieve.feedback("grain", each["id"], True)


@pytest.fixture(scope="module")
def turned_to_space():
    sieve = Filter()
    sieve.process(documents(1100, prefix="warm"))
    sieve.put_profile(profile("grain"))
    follow(sieve, documents(1500, 1, "before"), "grain")
    follow(sieve, documents(900, 2, "after"), "space", names_missed=120)
    return saved(sieve)


def grain_and_space(sieve):
    subjects = [each.meta["subject"] for each in sieve.process(documents(900, 3, "later"))]
    return subjects.count("grain"), subjects.count("space")


def test_erasing_any_judged_document_leaves_a_change_of_interest_standing(turned_to_space):
    sieve = Filter.restore(*turned_to_space)
    first = next(i for i, each in enumerate(sieve.report("grain").judgements) if each.doc_id.startswith("after"))
    for each in sieve.report("grain").judgements[first : first + 6]:
        sieve.erase(each.doc_id)
    grain, space = grain_and_space(sieve)
    assert grain == 0 and space > 50


def test_only_new_keywords_belong_to_the_new_interest(turned_to_space):
    sieve = Filter.restore(*turned_to_space)
    sieve.put_profile(profile("grain", must_not=["recipe"]))
    assert "wheat" not in [each.term for each in sieve.report("grain").terms]
    assert grain_and_space(sieve)[0] == 0
    sieve.put_profile({"id": "grain", "keywords": "zeppelin"})
    assert "zeppelin" in [each.term for each in sieve.report("grain").terms]


def test_a_new_example_enters_the_graph_after_many_judgements(turned_to_space):
    sieve, example = Filter.restore(*turned_to_space), {"id": "new", "text": "Quinoa growers of Peru expect a record"}
    assert len(sieve.report("grain").judgements) > 128
    sieve.put_profile(profile("grain", examples=[example]))
    [decision] = sieve.process([{"id": "more", "text": "Peru: quinoa growers expect a record year"}])
    assert decision.why.like == "new"


def test_another_model_rebuilds_the_beliefs_from_the_facts(turned_to_space):
    model = load_model()
    other = model._replace(breadth=model.breadth._replace(last=model.breadth.last * np.float32(1.01)))
    same, rebuilt = Filter.restore(*turned_to_space), Filter.restore(*turned_to_space, model=other)
    assert (same.fits, rebuilt.fits) == (0, 1) and same.fingerprint != rebuilt.fingerprint
    assert rebuilt.report("grain").judgements == same.report("grain").judgements
    assert rebuilt.summary("grain").deliveries == same.summary("grain").deliveries
    assert rebuilt.process(documents(900, 2, "after")) == []
    changes = rebuilt.changes()
    stored = {name: part for name, part in (turned_to_space[1]["grain"] | changes.profiles["grain"]).items() if part}
    assert Filter.restore(turned_to_space[0] | changes.common, {"grain": stored}, model=other).fits == 0
    grain, space = grain_and_space(rebuilt)
    assert grain == 0 and space > 50


def test_the_facts_alone_are_enough_for_another_filter(turned_to_space):
    parts, sieve = turned_to_space[1]["grain"], Filter()
    sieve.process(documents(1100, 9))
    sieve.adopt({name: part for name, part in parts.items() if not name.startswith(("beliefs", "graph", "vector/"))})
    grain, space = grain_and_space(sieve)
    assert grain == 0 and space > 50


def test_an_import_refuses_what_putting_would(turned_to_space):
    bad = msgspec.json.encode({"id": "grain", "keywords": "wheat", "examples": [{"id": "no content"}]})
    sieve = Filter()
    with pytest.raises(UnreadableState, match="needs a `title`"):
        sieve.adopt(turned_to_space[1]["grain"] | {"definition": pack(bad)})
    assert not len(sieve)


@pytest.mark.parametrize(
    ("name", "shape", "field", "harm"),
    [
        ("graph", StoredGraph, "links", lambda links: b"\xff" * len(links)),
        ("graph", StoredGraph, "vertices", lambda vertices: vertices * 2),
        ("beliefs", StoredBeliefs, "terms", lambda terms: terms[:8]),
    ],
)
def test_no_stored_array_reaches_a_kernel_unchecked(turned_to_space, name, shape, field, harm):
    common, profiles = turned_to_space
    stored = unpack(profiles["grain"], name, shape)
    harmed = profiles["grain"] | {name: pack(msgspec.structs.replace(stored, **{field: harm(getattr(stored, field))}))}
    with pytest.raises(UnreadableState, match="do not belong together"):
        Filter.restore(common, {"grain": harmed})
    assert Filter().adopt(harmed) == "grain"  # which rebuilds them


def test_an_integer_id_and_its_text_stay_apart_in_storage():
    sieve, text = Filter(), "Rain delays the wheat harvest in Kansas"
    for name, doc_id in (("number", 7), ("text", "7")):
        sieve.put_profile({"id": name, "examples": [{"id": doc_id, "text": text}]})
    decisions = Filter.restore(*saved(sieve)).process([{"text": text + " again"}])
    assert [each.why.like for each in decisions] == [7, "7"]


def test_an_edit_from_one_to_true_counts():
    sieve = Filter()
    for value in (1, True):
        sieve.put_profile({"id": "p", "always": ["wheat"], "where": {"open": value}})
    decisions = sieve.process([{"id": str(value), "text": "wheat", "meta": {"open": value}} for value in (1, True)])
    assert [each.doc_id for each in decisions] == ["True"]


def test_erasing_the_only_example_leaves_a_valid_profile():
    sieve = Filter()
    sieve.put_profile({"id": "p", "examples": [{"id": "only", "text": "Rain delays the wheat harvest"}]})
    sieve.erase("only")
    assert sieve.profile("p") != Profile("p") and b"wheat" not in b"".join(sieve.profile_parts("p").values())
    Filter().put_profile(sieve.profile("p"))
    assert Filter().adopt(sieve.profile_parts("p")) == "p"
    assert sieve.process([{"text": "Rain delays the wheat harvest"}]) == []


@pytest.mark.parametrize(
    ("where", "change"),
    [
        ({"section": "farming"}, {"meta": {"section": "farming"}}),
        ({"host": "a.example"}, {"url": "https://a.example/1"}),
    ],
)
def test_a_change_of_other_fields_is_decided_again_for_those_who_lack_the_text(where, change):
    sieve, document = Filter(), {"id": 1, "text": "wheat", "meta": {"section": "sport"}}
    sieve.put_profile({"id": "all", "always": ["wheat"]})
    sieve.put_profile({"id": "some", "always": ["wheat"], "where": where})
    assert [each.profile_id for each in sieve.process([document, document | change])] == ["all", "some"]
    assert sieve.process([document | change]) == []


def test_a_late_judgement_teaches_by_the_text_of_the_delivery():
    sieve = Filter()
    sieve.put_profile({"id": "p", "keywords": "zeppelin", "always": ["zeppelin"]})
    sieve.process([{"id": "old", "text": "Zeppelin hangar restored in Friedrichshafen"}])
    sieve.process(documents(RECENT + 1))
    sieve = Filter.restore(*saved(sieve))
    sieve.feedback("p", "old", True, by="desk")
    assert "hangar" in [each.term for each in sieve.report("p").terms]
    assert [(each.delivered, each.by) for each in sieve.report("p").judgements] == [(True, "desk")]


def test_a_marked_story_brings_its_follow_ups():
    sieve, rng = Filter(), random.Random(0)
    sieve.process(documents(1100, prefix="warm"))
    sieve.put_profile(profile("grain"))
    for each in sieve.process(documents(300, 1))[:10]:
        sieve.feedback("grain", each.doc_id, each.meta["subject"] == "grain")
    words = "locust swarm somalia pesticide ethiopia spraying kenya pasture breeding aircraft"
    missed, *later = (
        {"id": i, "text": " ".join([*rng.sample(words.split(), 7), story(None, rng, 12)])} for i in range(8)
    )
    assert sieve.process([missed]) == []
    sieve.feedback("grain", 0, True)
    assert len(sieve.process(later)) == 7
