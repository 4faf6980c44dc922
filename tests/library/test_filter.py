import random

import msgspec
import pytest

from library.streams import SUBJECTS, documents, profile, story
from starsieve import Filter, InvalidInput
from starsieve.errors import UnknownProfile

NEWS = [
    {"id": "cup", "title": "Cup final goes to penalties", "text": "The keeper saved twice before a full stadium."},
    {
        "id": "rain",
        "title": "Rain delays the wheat harvest",
        "text": "Farmers in Kansas said that wet fields will hold up the wheat harvest by a week, and corn may suffer.",
        "url": "https://news.example.org/rain",
        "time": "2024-06-20T08:00:00Z",
        "meta": {"lang": "en"},
    },
    {
        "id": "chips",
        "title": "Chip maker raises its forecast",
        "text": "Demand from data centres lifted sales by a third, and the firm hopes to harvest the gains of its new "
        "factory in Arizona, which opens next spring after three years of building work and a long row over subsidies.",
    },
]


def delivered(sieve, texts):
    batch = [text if isinstance(text, dict) else {"text": text} for text in texts]
    ids = {decision.doc_id for decision in sieve.process([{"id": i, **each} for i, each in enumerate(batch)])}
    return sorted(ids)


def with_profile(warm=0, **fields):
    sieve = Filter()
    sieve.process(documents(warm, prefix="warm"))
    sieve.put_profile({"id": "p", **fields})
    return sieve


@pytest.mark.parametrize("rule", ["calibrated", "star"])
@pytest.mark.parametrize("warm", [0, 40, 400])
def test_keywords_alone_deliver_what_is_plainly_about_them(rule, warm):
    sieve = Filter()
    sieve.process(documents(warm, subjects=("space", "banks", "health")))
    sieve.put_profile({"id": "grain", "keywords": "wheat corn harvest", "rule": rule})
    assert [decision.doc_id for decision in sieve.process(NEWS)] == ["rain"]


def test_a_passing_mention_is_at_most_tried_with_a_low_score():
    sieve = Filter()
    sieve.process(documents(1500, subjects=("space", "banks", "health")))
    sieve.put_profile({"id": "grain", "keywords": "wheat corn harvest"})
    scores = {each.doc_id: each.score for each in sieve.process(NEWS)}
    assert scores["rain"] > 0.5 > scores.get("chips", 0) and "cup" not in scores


@pytest.mark.parametrize(
    ("keywords", "about", "other"),
    [
        ("小麦 收成", "今年小麦收成创新高", "足球比赛今晚举行"),
        ("ราคาข้าว", "ราคาข้าวสูงขึ้นอีกครั้ง", "ฟุตบอลนัดชิงชนะเลิศ"),
        ("урожай пшеницы", "Урожай пшеницы вырос", "Матч закончился вничью"),
        ("CVE-2024-3094", "A backdoor, CVE-2024-3094, was found in xz", "The office reopens in 2024"),
        ("C++", "What is new in C++ this year", "Vitamin C and the common cold"),
    ],
)
def test_from_nothing_in_any_script(keywords, about, other):
    assert delivered(with_profile(keywords=keywords), [other, about]) == [1]


def test_a_decision_carries_every_field():
    sieve = with_profile(keywords="wheat", examples=[{"id": "example", "text": "The wheat harvest in Kansas"}])
    [decision] = msgspec.to_builtins(sieve.process(NEWS))
    assert len(decision.pop("id")) == 32
    assert 0.5 < decision.pop("score") <= 1
    assert decision["why"].pop("terms") in (["wheat", "harvest", "Kansas"], ["wheat", "Kansas", "harvest"])
    assert decision == {
        "profile_id": "p",
        "doc_id": "rain",
        "relevant": True,
        "novel": True,
        "duplicate_of": None,
        "star": {"center": "example", "size": 2, "role": "satellite"},
        "why": {"like": "example", "matches": []},
        "language": "en",
        "reason": "score",
        "snippet": NEWS[1]["text"],
        "source": None,
        "backfill": False,
        **{name: NEWS[1][name] for name in ("title", "url", "time", "meta")},
    }


def test_a_snippet_is_cut_around_the_match():
    text = "Much else was said. " * 40 + "Then came the Zeppelin. " + "And more was said. " * 40
    [decision] = with_profile(always=["zeppelin"]).process([{"text": text}])
    assert decision.why.terms == ["Zeppelin"]
    assert "Zeppelin" in decision.snippet and f" {decision.snippet} " in text and len(decision.snippet) <= 240


def test_repeats_are_skipped_updates_decided_again_and_copies_marked():
    sieve, text = with_profile(keywords="wheat harvest"), NEWS[1]["text"] + " Prices in Chicago rose by two per cent."
    [first] = sieve.process([{"id": 7, "text": text}, {"id": "7", "text": text}])
    [update] = sieve.process([{"id": 7, "text": text + " Corrected."}])
    [back] = sieve.process([{"id": 7, "text": text}])
    [copy] = sieve.process([{"id": 8, "html": f"<div><p>{text.upper()}</p></div>", "url": "https://example.org/a/b/c"}])
    [other] = sieve.process([{"id": 9, "text": "Australia expects a record wheat harvest after a mild winter."}])
    assert len({first.id, update.id, back.id, copy.id}) == 4
    assert (first.novel, first.duplicate_of, other.duplicate_of) == (True, None, None)
    assert {(each.novel, each.duplicate_of) for each in (update, back, copy)} == {(False, first.id)}


def test_only_the_first_delivery_of_a_star_is_novel():
    texts = [
        "Wheat harvest halted by Kansas floods",
        "Kansas floods: the harvest of wheat stops",
        "Quinoa exports of Peru",
    ]
    decisions = with_profile(always=["wheat", "quinoa"]).process([{"text": text} for text in texts])
    assert [(each.novel, each.duplicate_of) for each in decisions] == [(True, None), (False, None), (True, None)]


def test_must_and_must_not():
    sieve = with_profile(always=["wheat"], must=["Winter wheat", ["Kansas", "New South Wales"]], must_not=["futures"])
    texts = [
        "WINTER  WHEAT in Kansas",
        "winter wheat in new south wales",
        "winter wheat in Ohio",
        "wheat winter in Kansas",
        "winter wheat futures in Kansas",
        "a future for winter wheat in Kansas",
        {"title": "Kansas in winter", "text": "Wheat sleeps"},
    ]
    assert delivered(sieve, texts) == [0, 1, 5]


def test_always_watches_whatever_was_learned():
    sieve = with_profile(warm=1100, keywords="football", always=["CVE-2024-3094", "evil.example", "张伟"], theta=0.9)
    texts = [
        "Fix cve-2024-3094 now",
        "CVE-2024-30945",
        "Seen at cdn.evil.example/x",
        "记者张伟报道",
        "football at school",
    ]
    assert delivered(sieve, texts) == [0, 2, 3]
    sieve.feedback("p", 0, False)
    assert len(sieve.process([{"text": "Fix cve-2024-3094 now, please"}])) == 1


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"lang": "EN"}, [0]),
        ({"meta.lang": ["en", "de"]}, [0, 1]),
        ({"lang": {"not": ["en"]}}, [1, 2]),
        ({"host": "example.org"}, [0]),
        ({"source.rank": {"min": 2, "max": 5}}, [1]),
        ({"tags": "b", "lang": "de"}, [1]),
    ],
)
def test_where(where, expected):
    batch = [
        {"url": "https://News.Example.org:8080/a", "meta": {"lang": "en", "source": {"rank": 1}, "tags": ["b"]}},
        {
            "url": "https://notexample.org/example.org",
            "meta": {"lang": "de", "source": {"rank": 3}, "tags": ["a", "b"]},
        },
        {"url": "http://[broken"},
    ]
    assert (
        delivered(with_profile(always=["wheat"], where=where), [{"text": "wheat", **each} for each in batch])
        == expected
    )


def test_emitting_candidates_adds_only_what_was_turned_down():
    stream = documents(1500, 3)
    plain, more = (
        with_profile(1100, keywords="wheat", emit=emit, theta=0).process(stream) for emit in ("relevant", "candidates")
    )
    assert [each for each in more if each.relevant] == plain
    assert len(more) == len(stream) > len(plain) > 0


@pytest.mark.parametrize(("favour", "expected"), [("balanced", False), ("precision", False), ("recall", True)])
def test_star_rule_between_a_relevant_and_a_rejected_centre(favour, expected):
    def star(words):
        return [words, *words.split()]

    fields = {"examples": star("1001 1002 1003 1004"), "counter_examples": star("2001 2002 2003 2004")}
    sieve = with_profile(rule="star", favour=favour, sigma=0.4, theta=0, emit="candidates", **fields)
    between, inside = sieve.process([{"text": "1001 1002 1003 2001 2002 2003 1004 2004"}, {"text": "1003 1004"}])
    assert (between.relevant, between.star.role) == (expected, "satellite")
    assert (inside.relevant, inside.score) == (True, 1)


def test_favour_moves_the_cut():
    stream, counts = documents(2000, 5), []
    for favour in ("precision", "balanced", "recall"):
        counts.append(len(with_profile(1100, keywords="wheat rocket", favour=favour).process(stream)))
    assert counts[0] < counts[1] < counts[2]


def test_sigma_is_the_mean_similarity_plus_one_deviation():
    rng = random.Random(2)
    examples = [story("grain", rng) for _ in range(3)]
    sieve = with_profile(1100, examples=examples, rule="star")
    found = [sieve.similarity({"text": examples[a]}, {"text": examples[b]}) for a, b in ((0, 1), (0, 2), (1, 2))]
    mean = sum(found) / 3
    assert sieve.summary("p").sigma == pytest.approx(
        mean + (sum((x - mean) ** 2 for x in found) / 3) ** 0.5, abs=0.0126
    )


def test_decisions_come_by_document_and_then_by_profile():
    sieve = Filter()
    for name in "cab":
        sieve.put_profile({"id": name, "always": ["wheat"]})
    sieve.delete_profile("b")
    decisions = sieve.process([{"id": 2, "text": "wheat"}, {"id": 1, "text": "more wheat"}])
    assert [(each.doc_id, each.profile_id) for each in decisions] == [(2, "a"), (2, "c"), (1, "a"), (1, "c")]
    with pytest.raises(UnknownProfile):
        sieve.delete_profile("b")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "is empty"),
        ({"keywords": "the and of"}, "only stop words"),
        ({"keywords": "wheat", "must": ["!?"]}, "no letters"),
        ({"keywords": "wheat", "must": [[]]}, "empty list"),
        ({"keywords": "wheat", "favor": "recall"}, "unknown field `favor`"),
        ({"examples": [{"id": 1}]}, "needs a `title`"),
        ({"keywords": "wheat", "theta": float("nan")}, "theta"),
        ({"examples": ["wheat"] * 1001}, "1000"),
    ],
)
def test_a_bad_profile_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        with_profile(**fields)


def test_a_bad_document_leaves_its_batch_unprocessed():
    sieve = with_profile(keywords="wheat harvest")
    with pytest.raises(InvalidInput, match="document 3"):
        sieve.process([*NEWS, {"id": "empty"}])
    assert len(sieve.process(NEWS)) == 1


def test_empty_and_huge_documents_pass():
    sieve = with_profile(keywords="wheat harvest")
    huge = " ".join(story("grain", random.Random(0), 2000) for _ in range(3)) + " Zeppelin"
    sieve.put_profile({"id": "watch", "always": ["zeppelin"]})
    decisions = sieve.process([{"id": 1, "text": ""}, {"id": 2, "title": "the"}, {"id": 3, "text": huge * 200}])
    assert {each.doc_id for each in decisions} == {3}
    assert sieve.document(3).text == huge * 200


def test_subjects_are_told_apart_after_a_little_feedback():
    sieve = Filter()
    for subject in SUBJECTS:
        sieve.put_profile(profile(subject))
    stream = documents(4000, 8)
    for start in range(0, 2000, 20):
        for each in sieve.process(stream[start : start + 20]):
            sieve.feedback(each.profile_id, each.doc_id, each.meta["subject"] == each.profile_id)
    found = {(each.profile_id, each.doc_id) for each in sieve.process(stream[2000:])}
    wanted = {(each["meta"]["subject"], each["id"]) for each in stream[2000:] if each["meta"]["subject"]}
    assert len(found & wanted) > 0.95 * max(len(found), len(wanted))
