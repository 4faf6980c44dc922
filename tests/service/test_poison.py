"""Whatever goes wrong over one record, it becomes a dead letter and the rest go on."""

import asyncio
import json

import msgspec
import pytest

from service.faulty import FaultyMapping
from starsieve import Filter
from starsieve.text import analysis
from starsieve_agents.cli.demo.tour import send
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.pipeline import ingest
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.deciding.cohort import Cohort
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Entry, ProfileDeleted, packed_entries, unpack
from starsieve_agents.pipeline.ports import Journalled, ShardState
from starsieve_agents.pipeline.questions import GetReport

NAMES = ["a", "b", "c", "d", "e"]


def event(kind, message):
    return Ingest().event(kind, Record(json.dumps(message).encode()))


def news(*names):
    return [{"id": name, "text": f"wheat {name}"} for name in names]


def test_reading_a_record_is_capped(monkeypatch):
    monkeypatch.setattr(ingest, "CAP_SECONDS", 1)

    def read(name, size):
        return Ingest(FaultyMapping(["text=text"])).event(
            "document", Record(json.dumps({"id": name, "text": "a " * size}).encode())
        )

    assert "AttributeError('a bug')" in read("raises", 1).cause == read("raises", 100_000).cause
    assert "GiB of memory" in read("swells", 100_000).cause
    assert "more than 1 s" in read("spins", 100_000).cause
    assert read("sound", 100_000).page.id == "sound"


def test_a_document_that_the_analyser_fails_on_never_reaches_a_decider(monkeypatch):
    analyse = analysis.analyse
    monkeypatch.setattr(
        analysis, "analyse", lambda pages: [1 / (page.id != "bad") and analyse([page])[0] for page in pages]
    )
    (packed,) = packed_entries(0.0, [event("document", one) for one in news("one", "bad", "two")])
    one, bad, two = unpack(packed, Entry).events
    assert (one.analysis, two.analysis) == tuple(analyse([one.page, two.page]))
    assert "ZeroDivisionError" in bad.cause
    assert json.loads(bad.original.value) == news("bad")[0]


@pytest.fixture
def faulty_engine(monkeypatch):
    """Each fault strikes after the work is done, and so leaves the filter changed."""
    process, feedback = Filter.process, Filter.feedback

    def failing_process(sieve, pages, *more):
        decisions, ids = process(sieve, pages, *more), [page.id for page in pages]
        if "for-all" in ids or ("for-c" in ids and "c" in sieve):
            raise IndexError("a bug")
        return decisions

    def failing_feedback(sieve, profile_id, doc_id, *more, **options):
        feedback(sieve, profile_id, doc_id, *more, **options)
        if doc_id == "one":
            raise IndexError("a bug")

    monkeypatch.setattr(Filter, "process", failing_process)
    monkeypatch.setattr(Filter, "feedback", failing_feedback)


STREAM = [
    ("profile", [{"id": name, "always": ["wheat"]} for name in NAMES]),
    ("document", news("one", "for-all", "two", "for-c", "three")),
    ("feedback", [{"profile_id": "a", "doc_id": name, "relevant": True} for name in ("one", "two")]),
]
DELIVERED = sorted((name, doc) for name in NAMES for doc in ("one", "two", "for-c", "three") if name + doc != "cfor-c")


def test_an_event_that_raises_in_the_decider_is_set_aside(tmp_path, faulty_engine):
    async def scenario():
        backend = EmbeddedBackend(tmp_path)
        for kind, messages in STREAM:
            await send(backend, kind, *messages)
        assert sorted((item.key, item.doc_id) for item in backend.history.decisions.page()) == DELIVERED
        letters = [
            msgspec.json.decode(item.json, type=DeadLetter) for item in backend.history.dead_letters.page(after="")
        ]
        assert [(letter.original.doc_id, letter.cause) for letter in letters] == [
            ("for-all", "starsieve failed on this record: IndexError('a bug')"),
            ("for-c", "starsieve failed on this record for the profile 'c': IndexError('a bug')"),
            ("one", "starsieve failed on this record: IndexError('a bug')"),
        ]
        await backend.close()
        backend = EmbeddedBackend(tmp_path)
        assert [one.doc_id for one in (await backend.ask(GetReport("a"))).judgements] == ["two"]
        assert (await backend.ask(GetReport("c"))).summary.deliveries == 3
        await backend.close()

    asyncio.run(scenario())


def test_it_is_set_aside_alike_however_the_shards_are_shared(faulty_engine):
    packed = [entry for kind, sent in STREAM for entry in packed_entries(1.0, [event(kind, one) for one in sent])]
    entries = list(map(Journalled._make, enumerate(packed)))

    def published(*groups):
        output = []
        for shards in groups:
            cohort = Cohort(dict.fromkeys(shards, ShardState(0, {}, {})), 3)
            for entry in entries:
                turn = cohort.apply([entry], dict.fromkeys(shards, 0), suspect=range(len(entries)))
                output += [
                    one for each in turn.output.values() for run in each for one in run.decisions + run.dead_letters
                ]
        return sorted(output, key=lambda one: one.id)

    assert published([0, 1, 2]) == published([0], [1], [2])
    assert len(published([0, 2], [1])) == len(DELIVERED) + 3


def test_a_delete_hides_nothing_that_a_backfill_in_the_same_entry_delivers(tmp_path):
    async def scenario():
        backend, profile = EmbeddedBackend(tmp_path), {"id": "a", "always": ["wheat"], "backfill": True}
        await send(backend, "profile", profile)
        await send(backend, "document", *news("one"))
        await backend.submit([ProfileDeleted("a"), event("profile", profile)])
        assert [json.loads(item.json)["backfill"] for item in backend.history.decisions.page()] == [True]
        await backend.close()

    asyncio.run(scenario())
