import json
import random

import pytest

from starsieve import Filter
from starsieve_agents.cli.demo import sample
from starsieve_agents.pipeline.deciding import waiting
from starsieve_agents.pipeline.deciding.decider import Decider
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Entry, Erased, ProfileDeleted, Tick, pack, unpack


def event(kind, message, sent=None):
    return Ingest(feedback_wait=10).checked(kind, Record(json.dumps(message).encode(), sent=sent))


def judge(doc_id, relevant=True, profile="grain", sent=None, **more):
    return event("feedback", {"profile_id": profile, "doc_id": doc_id, "relevant": relevant, **more}, sent)


def causes(decider, time, *events):
    return [
        letter.cause for output in decider.apply(Entry(time, list(events))).values() for letter in output.dead_letters
    ]


def judged(decider):
    return {one.doc_id: one.relevant for one in decider.sieve.report("grain").judgements}


@pytest.fixture
def decider():
    decider = Decider(Filter())
    causes(decider, 0, event("profile", {"id": "grain", "keywords": "wheat"}, sent=100))
    return decider


def test_waiting_feedback_expires_by_a_tick_and_not_in_a_backlog(decider):
    assert causes(decider, 0, judge(1), judge(2)) == []
    assert causes(decider, 9, Tick()) == []
    assert causes(decider, 5000, event("document", {"id": "1", "text": "wheat"})) == []
    assert causes(decider, 5001, Tick()) == ["the document 2 never came, or is no longer held"]
    assert list(judged(decider).values()) == [True]


def test_a_later_judgement_replaces_one_that_waits(decider):
    causes(decider, 0, judge("a"), judge("a", None), judge("b"), judge("b", False, document={"text": "wheat"}))
    documents = [event("document", {"id": name, "text": "wheat"}) for name in "ab"]
    assert causes(decider, 99, *documents, Tick()) == []
    assert judged(decider) == {"b": False}


def test_waiting_is_bounded_and_ends_with_the_profile_or_an_erasure(decider):
    (cause,) = causes(decider, 0, *(judge(number) for number in range(waiting.PER_PROFILE + 1)))
    assert "were waiting" in cause
    assert len(causes(decider, 0, Erased("7"), ProfileDeleted("grain"))) == waiting.PER_PROFILE - 1
    assert causes(decider, 99, Tick()) == []


def test_feedback_from_before_the_profile_was_made_is_refused_but_not_from_before_an_edit(decider):
    edit = event("profile", {"id": "grain", "keywords": "corn"}, sent=200)
    assert causes(decider, 0, edit, judge(1, sent=150)) == []
    assert causes(decider, 0, judge(1, sent=99)) == ["the feedback is older than the profile 'grain'"]


def mixed_events(chance):
    events = [event("profile", profile) for profile in sample.profiles()]
    for number, story in enumerate(sample.stories()):
        profile = chance.choice(sample.profiles())
        events += [
            event("document", story),
            judge(f"story-{number + chance.randint(-5, 9)}", chance.random() < 0.5, profile["id"]),
        ]
        if chance.random() < 0.06:
            events += chance.choice([[Erased(story["id"])], [ProfileDeleted(profile["id"]), event("profile", profile)]])
    return events


def store(changes, common, profiles):
    for profile_id, parts in [(None, changes.common), *changes.profiles.items()]:
        held = common if profile_id is None else profiles.setdefault(profile_id, {})
        for name, part in (parts or {}).items():
            held.pop(name, None) if part is None else held.update({name: part})
        if parts is None:
            del profiles[profile_id]


@pytest.mark.parametrize("seed", range(3))
def test_batches_restores_and_shards_change_no_output(seed):
    chance = random.Random(seed)
    events = mixed_events(chance)
    entries, start = [], 0
    while start < len(events):
        size = chance.randint(1, 25)
        entries.append(pack(Entry(0, events[start : start + size])))
        start += size
    entries.append(pack(Entry(99, [Tick()])))

    def published(outputs):
        decisions = [one for output in outputs for one in output.decisions]
        letters = sorted(one.id for output in outputs for one in output.dead_letters)
        return sorted(decisions, key=lambda one: one.profile_id), letters

    single = Decider(Filter())
    steps = [*(Entry(0.0, [one]) for one in events), Entry(99.0, [Tick()])]
    expected = published([output for entry in steps for output in single.apply(entry).values()])
    assert len(expected[0]) > 10
    assert expected[1]

    outputs = []
    for shard in range(3):
        common, profiles = {}, {}
        for entry in entries:
            restored = Decider.restore(common, profiles, [shard], 3)
            outputs += restored.apply(unpack(entry, Entry)).values()
            store(restored.changes(), common, profiles)
    assert published(outputs) == expected
