"""Questions about the recent documents, and deliveries from them."""

import pytest

from library.streams import documents, profile
from starsieve import Filter, InvalidInput
from starsieve.errors import UnknownDocument
from starsieve.stream import recent

FILLER = "Much else was said that day. " * 1000


def ids(items):
    return [each.doc_id for each in items]


def after(count):
    sieve = Filter()
    sieve.process(documents(count))
    return sieve


@pytest.mark.parametrize("restored", [False, True])
def test_backfill_and_why_not_read_every_word(restored):
    sieve = Filter()
    sieve.process([{"id": name, "text": f"wheat {FILLER} {name}"} for name in ("futures", "harvest")])
    sieve = Filter.restore(sieve.common_parts(), {}) if restored else sieve
    assert ids(sieve.put_profile({"id": "p", "query": "wheat", "must_not": ["futures"], "backfill": True})) == [
        "harvest"
    ]
    verdict = sieve.why_not("p", "futures")
    assert (verdict.stage, verdict.was_delivered) == ("must_not", False) and "`futures`" in verdict.explanation


def test_a_document_that_was_cut_to_make_room_is_not_taken_to_meet_conditions(monkeypatch):
    monkeypatch.setattr(recent, "LONG_TOGETHER", 2 * len(FILLER))
    sieve = Filter()
    sieve.process([{"id": i, "text": f"wheat {i} {FILLER} futures"} for i in range(3)])
    assert [len(sieve.document(i).text) > len(FILLER) for i in range(3)] == [False, False, True]
    assert sieve.put_profile({"id": "p", "query": "wheat NOT futures", "backfill": True}) == []
    with pytest.raises(UnknownDocument, match="only its start"):
        sieve.why_not("p", 0)


def test_backfill_delivers_what_the_preview_shows_and_was_not_delivered():
    sieve, wanted = after(1300), profile("grain", backfill=True)
    sieve.put_profile(profile("grain"))
    came = sieve.process(documents(200, 1, "live"))
    for each in came[:8]:
        sieve.feedback("grain", each.doc_id, each.meta["subject"] == "grain")
    shown = {each.doc_id: each.score for each in sieve.preview(wanted) if each.doc_id not in ids(came)}
    assert len(shown) > 50
    assert {each.doc_id: each.score for each in sieve.put_profile(wanted)} == shown
    assert sieve.funnel.deliveries == len(came) + len(shown)


def test_backfill_works_on_an_unchanged_profile():
    sieve, wanted = Filter(), {"id": "p", "query": "wheat", "backfill": True}
    sieve.put_profile(wanted)
    sieve.process([{"id": 1, "text": "wheat"}, {"id": 2, "text": "more wheat"}])
    sieve.set_delivered("p", 1, None)
    assert ids(sieve.put_profile(wanted)) == [1]
    assert sieve.put_profile(wanted) == []


def test_why_not_says_what_happened_apart_from_what_would():
    sieve = Filter()
    sieve.process([{"id": "before", "text": "wheat"}])
    sieve.put_profile({"id": "p", "query": "wheat"})
    sieve.process([{"id": 7, "text": "wheat futures"}])
    sieve.put_profile({"id": "p", "query": "wheat NOT futures"})
    verdicts = [sieve.why_not("p", each) for each in ("before", "7", {"text": "wheat"})]
    assert [(each.was_delivered, each.now) for each in verdicts] == [
        (False, "delivered"),
        (True, "query"),
        (None, "delivered"),
    ]


def test_questions_never_run_dry():
    sieve, asked = after(40), []
    sieve.put_profile(profile("grain"))
    while questions := sieve.questions("grain", 1):
        asked += ids(questions)
        sieve.feedback("grain", asked[-1], sieve.document(asked[-1]).meta["subject"] == "grain")
    assert sorted(asked) == sorted(each["id"] for each in documents(40))


def test_rank_has_no_threshold_but_keeps_to_the_conditions():
    sieve = after(600)
    sieve.put_profile(profile("grain", must_not=["barley"], theta=1))
    best = sieve.rank("grain", 10)
    assert [each.score for each in best] == sorted((each.score for each in best), reverse=True)
    assert {sieve.document(each).meta["subject"] for each in ids(best)} == {"grain"}
    assert len(sieve.rank("grain", 1000)) == sum("barley" not in each["text"] for each in documents(600))
    given = [{"id": "cup", "text": "A late goal won the cup"}, {"id": "crop", "text": "A good corn harvest"}]
    assert ids(sieve.rank("grain", documents=given)) == ["crop", "cup"]
    with pytest.raises(InvalidInput, match="limit"):
        sieve.rank("grain", -1)


def test_near_misses_follow_an_edit_of_the_conditions():
    sieve = after(600)
    sieve.put_profile(profile("grain"))
    assert any("barley" in sieve.document(each).text for each in ids(sieve.near_misses("grain")))
    sieve.put_profile(profile("grain", must_not=["barley"]))
    assert ids(sieve.near_misses("grain"))
    assert not any("barley" in sieve.document(each).text for each in ids(sieve.near_misses("grain")))


def test_an_empty_stream_has_empty_answers():
    sieve = Filter()
    sieve.put_profile(profile("grain"))
    assert sieve.rank("grain") == sieve.rank("grain", documents=[]) == sieve.questions("grain") == []
    assert sieve.near_misses("grain") == sieve.preview(profile("grain")) == []
    assert [each.term for each in sieve.report("grain").terms] != []


def test_echoes_of_a_rejected_story_are_the_last_near_misses():
    sieve, recipe = Filter(), "Recipe: harvest salad with sweet corn and wheat berries"
    sieve.put_profile({"id": "grain", "keywords": "wheat corn harvest"})
    sieve.feedback("grain", "salad", False, document={"text": recipe})
    sieve.process([{"id": "echo", "text": f"{recipe} and mint"}])
    sieve.put_profile({"id": "grain", "keywords": "wheat corn harvest", "must_not": ["drought"]})
    sieve.process([{"id": "crop", "text": "A drought in the harvest season has cut the crop"}])
    sieve.put_profile({"id": "grain", "keywords": "wheat corn harvest"})
    assert ids(sieve.near_misses("grain")) == ["crop", "echo"]
