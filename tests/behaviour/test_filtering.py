"""What `serve` and a worker both promise about documents, profiles and feedback."""

import gzip
import json

import msgspec

from behaviour.deployments import unique_word
from serving import eventually, segment, sent_events
from starsieve.messages import Decision

RECENT = 4096


def test_a_profile_of_keywords_delivers_what_is_about_them_with_every_field(system):
    name = unique_word()
    system.send("profile", {"keywords": "volcano eruption lava", "always": [name]}, key=name)
    story = {
        "id": f"{name}-1",
        "html": "<title>Volcano erupts</title><p>Lava from the volcano's eruption reached the sea.<script>x</script>",
        "url": "https://news.example/volcano",
        "time": "2026-03-01T12:00:00Z",
        "meta": {"lang": "en"},
        "unknown": "is ignored",
    }
    system.send("document", {"id": f"{name}-0", "text": "The council approved a new tram line on Monday."})
    system.send("document", story)
    (decision,) = system.decided(name)
    msgspec.convert(decision, Decision)
    assert (decision["doc_id"], decision["relevant"], decision["title"]) == (story["id"], True, "Volcano erupts")
    assert all(decision[field] == story[field] for field in ("url", "time", "meta"))
    assert "lava" in [term.lower() for term in decision["why"]["terms"]]


def test_a_repeat_is_decided_once_and_an_update_again(system):
    word = system.watch()
    for text in ("first version", "first version", "second version"):
        system.send("document", {"id": word, "text": f"{word} {text}"})
    first, second = system.decided(word)
    assert first["id"] != second["id"]
    assert "second" in second["snippet"]


def test_registry_framing_and_cloudevents_are_read(system):
    word = system.watch()
    system.send("document", b"\0\0\0\0\1" + json.dumps({"id": f"{word}-1", "text": word}).encode())
    system.send("document", {"specversion": "1.0", "id": "event", "data": {"id": f"{word}-2", "text": word}})
    assert [one["doc_id"] for one in system.decided(word)] == [f"{word}-1", f"{word}-2"]


def test_an_article_of_ten_megabytes_is_decided(system):
    word = system.watch()
    system.send("document", {"id": word, "text": f"{word} " + "a very long report " * 560_000})
    assert [one["doc_id"] for one in system.decided(word)] == [word]


def test_the_latest_feedback_wins_and_can_be_taken_back(system):
    word = system.watch()
    for name in "ab":
        system.send("document", {"id": word + name, "text": f"{word} story {name}"})
    for name, relevant in [("a", True), ("b", True), ("a", False), ("b", None)]:
        system.send("feedback", {"profile_id": word, "doc_id": word + name, "relevant": relevant})
    eventually(lambda: system.judgements(word) == {word + "a": False})


def test_feedback_may_overtake_its_document_or_bring_it(system):
    word = system.watch()
    system.send("feedback", {"profile_id": word, "doc_id": word + "a", "relevant": True})
    system.send("document", {"id": word + "a", "text": f"{word} came second"})
    system.send(
        "feedback", {"profile_id": word, "doc_id": word + "b", "relevant": True, "document": {"text": "missed"}}
    )
    eventually(lambda: system.judgements(word) == {word + "a": True, word + "b": True})


def test_an_edit_keeps_feedback_and_a_delete_keeps_nothing(system):
    word = system.watch()
    system.send("document", {"id": word, "text": word})
    system.send("feedback", {"profile_id": word, "doc_id": word, "relevant": True})
    eventually(lambda: system.judgements(word) and system.http.decisions(word))
    system.send("profile", {"keywords": "glacier"}, key=word)
    eventually(lambda: system.http.ok("GET", f"/api/profiles/{word}") == {"id": word, "keywords": "glacier"})
    assert system.judgements(word) == {word: True}

    system.send("profile", None, key=word)
    eventually(lambda: system.judgements(word) is None and not system.http.decisions(word))
    system.send("profile", {"keywords": "glacier"}, key=word)
    eventually(lambda: system.judgements(word) == {})


def test_preview_and_why_not_change_nothing(system):
    word = system.watch(must_not=["rumour"])
    system.send("document", {"id": word, "text": f"{word} is only a rumour"})
    system.settle()
    assert system.http.ok("POST", f"/api/profiles/{word}/why-not", {"doc_id": word})["stage"] == "must_not"
    assert system.http.ok("POST", f"/api/profiles/{word}/why-not", {"document": {"text": word}})["stage"] == "delivered"
    preview = system.http.ok("POST", "/api/preview", {"id": word, "always": [word]})
    assert [one["doc_id"] for one in preview["items"]] == [word]
    assert system.decided(word) == []


def test_near_misses_and_questions_name_what_was_turned_down(system):
    word = system.watch(keywords="beekeeping honey hives pollen", favour="precision", theta=0.01)
    text = "Council minutes: parking fees, library hours, road repairs, school meals, bus routes, street lights, honey"
    system.send("document", {"id": word, "text": text})
    assert system.decided(word) == []
    for route in ("near-misses", "questions"):
        assert word in [one["doc_id"] for one in system.http.ok("GET", f"/api/profiles/{word}/{route}")["items"]]


def test_rank_lists_the_best_recent_documents(system):
    word = unique_word()
    system.send("document", {"id": word, "text": f"{word} came before its profile"})
    system.send("profile", {"id": word, "keywords": word}, key=word)
    system.settle()
    assert [one["doc_id"] for one in system.http.ok("GET", f"/api/profiles/{word}/rank", limit=1)["items"]] == [word]


def test_ids_may_be_urls(system):
    word = unique_word()
    name, url = f"team/{word} 100%/", f"https://news.example//{word}?a=%2F#é"
    system.http.ok("PUT", f"/api/profiles/{segment(name)}", {"always": [word]})
    assert system.http.ok("POST", "/api/documents", {"id": url, "text": word})["ids"] == [url]
    assert system.http.ok("GET", f"/api/documents/{segment(url)}")["text"] == word
    assert system.http.ok("GET", f"/api/profiles/{segment(name)}/report")["summary"]["id"] == name


def test_live_decisions_go_on_from_a_cursor_without_a_gap(system):
    word = system.watch()
    for number in range(2):
        system.send("document", {"id": f"{word}-{number}", "text": word})
    first = eventually(lambda: system.http.decisions(word))[0]
    where = {"params": {"profile": word}, "headers": {"Last-Event-ID": first["id"]}}
    with system.http.stream("GET", "/api/decisions/stream", **where) as response:
        events = sent_events(response)
        assert next(events)["doc_id"] == f"{word}-1"
        system.send("document", {"id": f"{word}-2", "text": word})
        assert next(events)["doc_id"] == f"{word}-2"


def test_an_erased_document_leaves_the_state_the_history_and_exports(system):
    word, private = system.watch(), unique_word()

    def exported():
        lines = gzip.decompress(system.http.get("/api/export", params={"profile": word}).content).splitlines()
        return b"".join(msgspec.convert(json.loads(lines[1])["parts"], dict[str, bytes]).values())

    system.send("document", {"id": private, "title": f"About {private}", "text": word})
    system.send("feedback", {"profile_id": word, "doc_id": private, "relevant": True})
    eventually(lambda: system.judgements(word) and system.http.decisions(word))
    assert private.encode() in exported()
    system.http.ok("DELETE", f"/api/documents/{private}")
    assert system.http.get(f"/api/documents/{private}").status_code == 404
    assert (system.judgements(word), system.http.decisions(word)) == ({}, [])
    assert private.encode() not in exported()


def test_operations_count_what_passes(system):
    word = system.watch()
    system.settle()
    before = system.http.ok("GET", "/api/operations")["funnel"]
    system.send("document", {"id": word, "text": word})
    eventually(lambda: system.http.ok("GET", "/api/operations")["funnel"]["deliveries"] > before["deliveries"])
    eventually(lambda: system.http.ok("GET", "/api/profiles", q=word)["total"] == 1)
    assert "starsieve_documents_total" in system.http.get("/metrics").text
    assert system.http.ok("GET", "/healthz")["ok"] and system.http.ok("GET", "/readyz")["ok"]


def test_a_delivery_can_be_read_and_judged_after_it_has_left_the_recent_documents(system):
    word = system.watch()
    system.http.ok("POST", "/api/documents", {"id": word, "text": f"{word} long ago"})
    eventually(lambda: system.http.decisions(word))
    system.http.ok("POST", "/api/documents", [{"id": f"{word}-{number}", "text": "filler"} for number in range(RECENT)])
    assert system.http.ok("GET", f"/api/documents/{word}")["text"] == f"{word} long ago"
    other = system.watch()
    system.send("feedback", {"profile_id": other, "doc_id": word, "relevant": True})
    assert eventually(lambda: system.judgements(other)) == {word: True}
