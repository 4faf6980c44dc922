import random

import pytest

from library.streams import COMMON, documents, profile, story
from starsieve import Filter, InvalidInput
from starsieve.errors import UnknownDocument, UnknownProfile
from starsieve.stream.recent import RECENT

CAR = "Jaguar unveils an electric car with a new engine and battery"
CAT = "Jaguar cubs born in the rainforest reserve, say wildlife rangers"


def warmed(count=1100, **fields):
    sieve = Filter()
    sieve.process(documents(count, prefix="warm"))
    sieve.put_profile(profile("grain", **fields))
    return sieve


def judged(sieve, name="grain"):
    return {each.doc_id: each.relevant for each in sieve.report(name).judgements}


@pytest.mark.parametrize("rule", ["calibrated", "star"])
@pytest.mark.parametrize("warm", [0, 1100])
def test_one_judgement_each_way_tells_two_senses_apart(rule, warm):
    sieve = Filter()
    sieve.process(documents(warm))
    sieve.put_profile({"id": "cats", "keywords": "jaguar", "rule": rule})
    sieve.process([{"id": "car", "text": CAR}, {"id": "cat", "text": CAT}])
    sieve.feedback("cats", "car", False), sieve.feedback("cats", "cat", True)
    later = [
        {"id": "car 2", "text": "The electric Jaguar car gets a larger battery and engine"},
        {"id": "cat 2", "text": "Rangers film jaguar cubs in a rainforest wildlife reserve"},
    ]
    assert [(each.doc_id, each.why.like) for each in sieve.process(later)] == [("cat 2", "cat")]


@pytest.mark.parametrize("scope", ["document", "star"])
def test_taking_back_undoes_and_repeating_changes_nothing(scope):
    plain, changed = warmed(), warmed()
    first = plain.process(documents(300, 1))[0].doc_id
    changed.process(documents(300, 1))
    changed.feedback("grain", first, False, scope=scope)
    once = changed.profile_parts("grain")
    changed.feedback("grain", first, False, scope=scope)
    assert changed.profile_parts("grain") == once
    changed.feedback("grain", first, None, scope=scope)
    later = documents(500, 2, "later")
    assert [(each.doc_id, each.score) for each in changed.process(later)] == [
        (each.doc_id, each.score) for each in plain.process(later)
    ]


def test_the_latest_judgement_wins_and_outlives_an_edit_and_an_update():
    sieve = warmed()
    sieve.process([{"id": 1, "text": "wheat corn harvest"}])
    sieve.feedback("grain", 1, True), sieve.feedback("grain", "1", False)
    sieve.put_profile(profile("grain", favour="recall"))
    assert sieve.process([{"id": 1, "text": "wheat corn harvest barley"}]) == []
    assert judged(sieve) == {1: False}


def test_a_missed_document_can_be_named_or_sent():
    sieve = warmed()
    assert sieve.process([{"id": "missed", "text": "Quinoa growers of Peru expect record exports"}]) == []
    sieve.feedback("grain", "missed", True)
    sieve.feedback("grain", "unseen", True, document={"text": "Millet and sorghum planting starts in Niger"})
    later = [
        {"id": 1, "text": "Peru quinoa exports delight growers"},
        {"id": 2, "text": "Niger: sorghum and millet planting"},
    ]
    assert [each.why.like for each in sieve.process(later)] == ["missed", "unseen"]


def test_a_centre_speaks_for_its_star():
    sieve = Filter()
    sieve.put_profile({"id": "p", "always": ["jaguar"], "sigma": 0.4})
    texts = [CAR, CAR + " today", "Now " + CAR + " for China", CAT]
    centre = sieve.process([{"id": i, "text": text} for i, text in enumerate(texts)])[2].star.center
    sieve.feedback("p", centre, False, scope="star")
    assert judged(sieve, "p") == {0: False, 1: False, 2: False}


def test_a_delivery_stays_judgeable_long_after_it_left_the_recent_documents():
    sieve = warmed()
    first = sieve.process(documents(100, 1))[0].doc_id
    sieve.process(documents(3 * RECENT, 2, "later"))
    assert sieve.document(first) is None
    sieve.feedback("grain", first, True)
    assert judged(sieve) == {first: True}
    with pytest.raises(UnknownDocument, match="Send the `document`"):
        sieve.feedback("grain", "warm0", True)


def test_old_deliveries_take_little_room_and_teach_alike_after_a_restore():
    sieve, rng = Filter(), random.Random(0)
    sieve.put_profile({"id": "grain", "always": ["wheat"]})
    stream = [{"id": i, "text": f"wheat {story('grain', rng, 200)}"} for i in range(RECENT + 100)]
    stored = {}
    for start in range(0, len(stream), 700):
        sieve.process(stream[start : start + 700])
        stored |= sieve.changes().profiles["grain"]
    stored = {name: part for name, part in stored.items() if part}
    assert stored == sieve.profile_parts("grain")
    sizes = [len(stored[f"deliveries/{leaf}"]) / 16 for leaf in range(len(stream) // 16)]
    assert max(sizes[:-33]) < 250 and min(sizes[-32:]) > 1000
    restored = Filter.restore(sieve.common_parts(), {"grain": stored})
    for each in sieve, restored:
        each.feedback("grain", 0, False)
    assert judged(sieve) == {0: False} and sieve.profile_parts("grain") == restored.profile_parts("grain")


def test_bad_feedback_is_refused():
    sieve = warmed(10)
    with pytest.raises(UnknownProfile):
        sieve.feedback("nobody", "warm0", True)
    with pytest.raises(InvalidInput, match="relevant"):
        sieve.feedback("grain", "warm0", "yes")


def test_the_profile_follows_a_change_of_interest():
    sieve, stream = warmed(), documents(6000, 3)
    found = []
    for start in range(0, len(stream), 20):
        wanted, batch = "grain" if start < 3000 else "space", stream[start : start + 20]
        decisions = sieve.process(batch)
        found += [each.meta["subject"] for each in decisions if start >= 4000]
        for each in decisions:
            sieve.feedback("grain", each.doc_id, each.meta["subject"] == wanted)
        for each in batch if 3000 <= start < 3060 else ():
            if each["meta"]["subject"] == wanted:
                sieve.feedback("grain", each["id"], True)
    assert found.count("space") > 0.9 * max(
        len(found), sum(each["meta"]["subject"] == "space" for each in stream[4000:])
    )


def test_an_erased_document_is_nowhere_in_the_state():
    secret = {"id": "secret-id", "title": "Secret title", "text": "wheat corn harvest confidential"}
    sieve = Filter()
    sieve.put_profile(profile("grain")), sieve.put_profile({"id": "by-example", "examples": [secret]})
    sieve.process([secret, *documents(70)])
    sieve.feedback("grain", "secret-id", True)
    assert "confidential" in [each.term for each in sieve.report("grain").terms]
    sieve.erase("secret-id")
    stored = b"".join(
        [*sieve.common_parts().values(), *(p for n in sieve.profile_ids() for p in sieve.profile_parts(n).values())]
    )
    assert not any(trace in stored for trace in (b"secret-id", b"Secret title", b"confidential"))
    assert not sieve.knows("grain", "secret-id")
    assert "confidential" not in [each.term for each in sieve.report("grain").terms]


def test_preview_is_what_backfill_delivers():
    sieve = Filter()
    sieve.process(documents(1300))
    preview = sieve.preview(profile("grain"))
    assert "grain" not in sieve
    assert sieve.put_profile(profile("grain", backfill=True)) == preview
    assert {(each.backfill, each.meta["subject"]) for each in preview} == {(True, "grain")}
    again = sieve.put_profile(profile("grain", backfill=True, favour="recall"))
    assert not {each.doc_id for each in again} & {each.doc_id for each in preview}


def test_why_not_names_the_stage():
    sieve = warmed(must=[["wheat", "rocket"]], must_not=["futures"], where={"lang": {"not": ["de"]}}, theta=0.02)
    filler = " ".join(random.Random(0).choices(COMMON, k=60))
    sieve.feedback("grain", "unwanted", False, document={"text": f"wheat {filler}"})
    batch = {
        "delivered": {"text": "wheat corn harvest"},
        "must": {"text": "corn harvest"},
        "must_not": {"text": "wheat futures"},
        "where": {"text": "wheat harvest", "meta": {"lang": "de"}},
        "theta": {"text": "rocket"},
        "rule": {"text": f"wheat corn {filler}"},
    }
    sieve.process([{"id": stage, **document} for stage, document in batch.items()])
    assert [sieve.why_not("grain", stage).stage for stage in batch] == list(batch)


def test_near_misses_and_questions():
    sieve, rng = warmed(favour="precision"), random.Random(1)
    texts = [f"wheat corn {story(None, rng, 2 * number)}" for number in range(30)]
    shown = {each.doc_id for each in sieve.process([{"id": i, "text": text} for i, text in enumerate(texts)])}
    misses, questions = sieve.near_misses("grain"), sieve.questions("grain", limit=3)
    assert misses and not shown & {each.doc_id for each in misses}
    assert [each.score for each in misses] == sorted((each.score for each in misses), reverse=True)
    assert len(questions) == 3 and all(0.1 < each.score < 0.9 for each in questions)


@pytest.mark.parametrize("button", [True, False])
def test_one_button_alone_neither_floods_nor_mutes(button):
    stream = documents(6000, 4)

    def right_and_all(press):
        sieve, subjects = warmed(), []
        for start in range(0, len(stream), 20):
            for each in sieve.process(stream[start : start + 20]):
                subjects.append(each.meta["subject"])
                if (each.meta["subject"] == "grain") == press:
                    sieve.feedback("grain", each.doc_id, press)
        return subjects.count("grain"), len(subjects)

    right, delivered = right_and_all(button)
    assert right > 0.7 * delivered
    assert right >= 0.9 * right_and_all(None)[0] > 100
