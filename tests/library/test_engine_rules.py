"""The four rules on which recovery and scaling rest."""

import hashlib
import itertools
import os
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from library.streams import SUBJECTS, documents, events, play, profile
from starsieve import Filter
from starsieve.errors import UnreadableState
from starsieve.storage.parts import Changes

SEEDS = [1, 2, 3]


def state_of(sieve):
    return sieve.common_parts(), {name: sieve.profile_parts(name) for name in sieve.profile_ids()}


def digest(seed):
    return hashlib.sha256(msgspec.json.encode(play(Filter(), events(1200, seed)))).hexdigest()


class Store:
    def __init__(self):
        self.common, self.profiles = {}, {}

    def write(self, changes):
        self.common = {name: part for name, part in (self.common | changes.common).items() if part is not None}
        for name, parts in changes.profiles.items():
            merged = self.profiles.pop(name, {}) | (parts or {})
            if parts is not None:
                self.profiles[name] = {key: part for key, part in merged.items() if part is not None}


def test_another_process_decides_the_same():
    code = "from library.test_engine_rules import digest; print(digest(7))"
    paths = os.pathsep.join([str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH", "")])
    variables = os.environ | {"PYTHONHASHSEED": "4711", "PYTHONPATH": paths}
    other = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True, check=True)
    assert other.stdout.strip() == digest(7)


@pytest.mark.parametrize("similarity", ["cosine", "information"])
@pytest.mark.parametrize("seed", SEEDS)
def test_batching_is_invisible(seed, similarity):
    stream, rng = (
        events(1300, seed) + [("document", each) for each in documents(900, seed, "late")],
        random.Random(seed),
    )
    whole, cut = Filter(similarity), Filter(similarity)
    expected = play(whole, stream)
    assert len(expected) > 300
    assert play(cut, stream, batch=lambda: rng.choice([1, 2, 7, 100])) == expected
    assert state_of(cut) == state_of(whole)


@pytest.mark.parametrize("seed", SEEDS)
def test_profiles_do_not_see_each_other(seed):
    stream, together = events(1500, seed), Filter()
    decisions = play(together, stream)
    for chosen in (list(SUBJECTS)[:1], list(SUBJECTS)[2:5]):
        alone = Filter()
        expected = [decision for decision in decisions if decision.profile_id in chosen]
        assert expected
        assert play(alone, stream, only=chosen) == expected
        assert alone.common_parts() == together.common_parts()


@pytest.mark.parametrize(("seed", "count"), [(1, 600), (2, 1500), (3, 9000)])
def test_restored_from_changes_it_goes_on_exactly(seed, count):
    stream, rng = events(count, seed), random.Random(seed)
    unbroken = Filter()
    expected = play(unbroken, stream)
    cuts = [0, *sorted(rng.sample(range(len(stream)), 12)), len(stream)]
    store, sieve, decisions, unwritten = Store(), Filter(), [], Changes()
    for number, (start, end) in enumerate(itertools.pairwise(cuts)):
        decisions += play(sieve, stream[start:end])
        unwritten.merge(sieve.changes())
        if number % 3 != 1:  # now and then the store misses a snapshot
            store.write(unwritten)
            unwritten = Changes()
            assert (store.common, store.profiles) == state_of(sieve)
            sieve = Filter.restore(store.common, store.profiles)
    assert decisions == expected
    assert state_of(sieve) == state_of(unbroken)


def test_questions_change_nothing():
    stream, asked, left_alone = events(1400, 5), Filter(), Filter()
    decisions = []
    for start in range(0, len(stream), 300):
        decisions += play(asked, stream[start : start + 300])
        for name in asked.profile_ids():
            asked.report(name), asked.near_misses(name), asked.questions(name), asked.rank(name)
            asked.why_not(name, {"text": "wheat and football"})
        asked.preview(profile("grain", must=["wheat"]))
    assert decisions == play(left_alone, stream)
    assert state_of(asked) == state_of(left_alone)


def test_a_shard_joins_an_engine_at_the_same_position():
    stream, names = events(1400, 4), list(SUBJECTS)
    whole, first, second = Filter(), Filter(), Filter()
    play(whole, stream[:1000]), play(first, stream[:1000], only=names[:3]), play(second, stream[:1000], only=names[3:])
    first.merge(second)
    assert play(first, stream[1000:]) == play(whole, stream[1000:])


def test_a_profile_keeps_what_it_learned_in_another_stream():
    old, new = Filter(), Filter()
    old.process(documents(1100))
    old.put_profile({"id": "grain", "keywords": "wheat"})
    for each in documents(300, 1, "taught"):
        if each["meta"]["subject"] == "grain":
            old.feedback("grain", each["id"], True, document=each)
    new.adopt(old.profile_parts("grain"))
    decisions = new.process([{"id": 1, "text": "barley silo drought bushel"}, {"id": 2, "text": "rocket orbit launch"}])
    assert [decision.doc_id for decision in decisions] == [1]


def test_a_snapshot_holds_only_what_changed():
    sieve = Filter()
    sieve.put_profile(profile("grain")), sieve.put_profile(profile("space"))
    sieve.process(documents(1500))
    whole = sieve.changes()
    assert sieve.changes() == Changes()
    sieve.process([{"id": "new", "text": "wheat corn harvest barley"}])
    changes = sieve.changes()
    assert list(changes.profiles) == ["grain"]
    assert sum(len(part or b"") for part in changes.profiles["grain"].values()) < 20_000
    assert len(changes.common) == 4 < len(whole.common)


def test_a_profile_deleted_and_made_again_leaves_no_stale_parts():
    sieve, store = Filter(), Store()
    sieve.put_profile(profile("grain"))
    sieve.process(documents(200))
    store.write(sieve.changes())
    sieve.delete_profile("grain")
    unwritten = sieve.changes()
    sieve.put_profile({"id": "grain", "keywords": "quinoa"})
    store.write(unwritten.merge(sieve.changes()))
    assert store.profiles == {"grain": sieve.profile_parts("grain")}


@pytest.mark.parametrize(
    ("harm", "cause"),
    [(lambda part: part[:-1], "damaged"), (lambda part: b"\x09" + part[1:], "format 9"), (lambda part: None, "lacks")],
)
def test_harmed_parts_are_refused(harm, cause):
    sieve = Filter()
    sieve.put_profile(profile("grain"))
    sieve.process(documents(30))
    parts = sieve.profile_parts("grain")
    for name in parts:
        harmed = {key: part for key, part in (parts | {name: harm(parts[name])}).items() if part is not None}
        with pytest.raises(UnreadableState, match=cause):
            sieve.resume(harmed)
    assert sieve.profile_parts("grain") == parts
