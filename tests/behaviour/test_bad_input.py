"""Bad input gets a dead letter or a 4xx that names the cause, and the stream goes on."""

import pytest

from behaviour.deployments import unique_word
from starsieve.messages import limits

AVRO = b"\x00\x00\x00\x00\x07\x0ahello\x02\x16some record"

DOCUMENTS = {
    "cut short": (b'{"text": "wheat', "not valid JSON"),
    "empty": (b"", "not valid JSON"),
    "Latin-1": (b'{"text": "caf\xe9"}', "UTF-8"),
    "lone surrogate": (b'{"text": "\\ud800"}', "surrogate"),
    "NaN": (b'{"text": "a", "meta": {"x": NaN}}', "NaN"),
    "minus infinity": (b'{"text": "a", "time": -Infinity}', "Infinity"),
    "JSON null": (b"null", "not null"),
    "a number": (b"7", "must be a JSON object"),
    "wrong type": ({"text": 7}, "$.text"),
    "fractional id": ({"id": 1.5, "text": "a"}, "$.id"),
    "no content": ({"id": "x", "text": None}, "`title`, `text` or `html`"),
    "bad time": ({"text": "a", "time": "yesterday"}, "ISO 8601"),
    "Avro from a registry": (AVRO, "Avro"),
    "Avro container": (b"Obj\x01\x04\x16avro.schema", "Avro"),
    "deep meta": (b'{"text": "a", "meta": ' + b'{"a":' * 40 + b"1" + b"}" * 41, "nested"),
    "deep record": (b'{"text": "a", "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested"),
    "large meta": ({"text": "a", "meta": {"x": "y" * limits.META_BYTES}}, "`meta` takes"),
    "long id": ({"id": "x" * (limits.ID_CHARACTERS + 1), "text": "a"}, "$.id"),
}
PROFILES = {
    "empty": ({}, "keywords"),
    "stop words only": ({"keywords": "the and of"}, "word"),
    "misspelt field": ({"keyword": "wheat"}, "unknown field `keyword`"),
    "null keywords": ({"keywords": None}, "$.keywords"),
    "theta out of range": ({"keywords": "wheat", "theta": 2}, "$.theta"),
    "unknown rule": ({"keywords": "wheat", "rule": "best"}, "$.rule"),
    "too many examples": ({"examples": ["wheat"] * (limits.EXAMPLES + 1)}, "$.examples"),
    "too many phrases": ({"must_not": ["wheat"] * (limits.PHRASES + 1)}, "$.must_not"),
    "example without content": ({"keywords": "wheat", "examples": [{"id": 1}]}, "`title`, `text` or `html`"),
    "id unlike the key": ({"id": "another", "keywords": "wheat"}, "differs"),
    "Avro": (AVRO, "Avro"),
}
FEEDBACK = {
    "no judgement": ({"profile_id": "p", "doc_id": "d"}, "relevant"),
    "judgement as text": ({"profile_id": "p", "doc_id": "d", "relevant": "yes"}, "$.relevant"),
    "null document id": ({"profile_id": "p", "doc_id": None, "relevant": True}, "$.doc_id"),
    "empty document": ({"profile_id": "p", "doc_id": 1, "relevant": True, "document": {}}, "`title`, `text`"),
    "profile never comes": ({"profile_id": "nobody", "doc_id": 1, "relevant": True}, "nobody"),
}


@pytest.mark.parametrize(("message", "cause"), DOCUMENTS.values(), ids=DOCUMENTS)
def test_document(system, message, cause):
    assert cause in system.refusal("document", message)


@pytest.mark.parametrize(("message", "cause"), PROFILES.values(), ids=PROFILES)
def test_profile(system, message, cause):
    name = unique_word()
    assert cause in system.refusal("profile", message, key=name)
    assert system.http.get(f"/api/profiles/{name}").status_code == 404


@pytest.mark.parametrize(("message", "cause"), FEEDBACK.values(), ids=FEEDBACK)
def test_feedback(system, message, cause):
    assert cause in system.refusal("feedback", message)


def test_input_past_the_size_limits(system):
    assert f"{limits.RECORD_BYTES:,}" in system.refusal("document", {"text": "x" * limits.RECORD_BYTES})
    assert "$.text" in system.refusal("document", {"text": "x" * (limits.TEXT_CHARACTERS + 1)})


def test_a_bad_edit_leaves_the_profile_as_it_was_and_the_stream_goes_on(system):
    word = system.watch()
    system.send("document", {"id": f"{word}-1", "text": f"{word} first"})
    system.refusal("profile", {"keywords": "the"}, key=word)
    system.refusal("document", b"\xff")
    system.send("document", {"id": f"{word}-2", "text": f"{word} second"})
    assert [one["doc_id"] for one in system.decided(word)] == [f"{word}-1", f"{word}-2"]


def test_feedback_whose_document_never_comes_is_listed_and_can_be_replayed(system):
    word = system.watch()
    system.send("feedback", {"profile_id": word, "doc_id": f"{word}-late", "relevant": True})
    letter = system.dead_letter(holding=word)
    assert letter["kind"] == "feedback"
    assert "never came" in letter["cause"]
    assert system.http.ok("GET", f"/api/dead-letters/{letter['id']}")["doc_id"] == f"{word}-late"
    too_early = system.http.post(f"/api/dead-letters/{letter['id']}/replay")
    assert too_early.is_client_error and "still not held" in too_early.text

    system.send("document", {"id": f"{word}-late", "text": f"{word} at last"})
    system.settle()
    assert system.judgements(word) == {}
    system.http.ok("POST", f"/api/dead-letters/{letter['id']}/replay")
    assert system.judgements(word) == {f"{word}-late": True}


def test_a_refused_document_is_listed_until_it_is_erased(system):
    word = unique_word()
    system.refusal("document", {"id": word, "text": word, "time": "yesterday"})
    assert "ISO 8601" in system.dead_letter(holding=word)["cause"]
    system.http.ok("DELETE", f"/api/documents/{word}")
    assert not [one for one in system.http.every("/api/dead-letters") if word in one["start"]]
