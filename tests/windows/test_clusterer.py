import multiprocessing
import random
from multiprocessing.context import SpawnProcess
from pathlib import Path

import click
import msgspec
import pytest
from click.testing import CliRunner

from mfrc.made_up import pages_on, word
from starsieve.errors import UnreadableState
from starsieve.text.pages import accept
from starsieve.windows.publishing import cluster_window
from starsieve.windows.rules import WindowRules
from starsieve_agents.pipeline.clusterer.follower import Clusterer
from starsieve_agents.pipeline.clusterer.options import window_options
from starsieve_agents.pipeline.clusterer.process import ClusteringProcess
from starsieve_agents.pipeline.journal import Arrived, Entry, Origin, Tick

NOW = 1_800_000_000
MINUTE = WindowRules(60)


def journal(*minutes):
    """One list of pages a minute, in entries of ten, and a last tick."""
    entries, offset = [], 0
    for minute, pages in enumerate(minutes):
        for start in range(0, len(pages), 10):
            events = [Arrived(accept(page), offset=offset + i) for i, page in enumerate(pages[start : start + 10])]
            offset += len(events)
            entries.append(Entry(NOW + 60 * minute + 50 * start / len(pages), events, Origin("topic", 0, offset)))
    return [*entries, Entry(NOW + 60 * len(minutes) + 600, [Tick()])]


def follow(clusterer, entries, until=None):
    positions = range(clusterer.position or 0, len(entries) if until is None else until)
    return [message for position in positions for message in clusterer.apply(position, entries[position])]


def topic_of(message):
    return next(name for name in "abcd" if message.keywords[0] in {word(name, n) for n in range(30)})


def test_ids_are_stable_and_trends_follow_sizes():
    first = pages_on("abc", seed=1)[0]
    second = pages_on("aad", each=25, seed=2)[0] + pages_on("b", each=20, seed=3)[0]
    third = pages_on("cd", each=25, seed=4)[0]
    messages = follow(Clusterer(MINUTE), journal(first, second, third))
    assert {(m.window, topic_of(m), m.trend, m.previous_size, m.size) for m in messages} == {
        (1, "a", "new", 0, 30),
        (1, "b", "new", 0, 30),
        (1, "c", "new", 0, 30),
        (2, "a", "growing", 30, 50),
        (2, "b", "shrinking", 30, 20),
        (2, "d", "new", 0, 25),
        (3, "c", "growing", 0, 25),
        (3, "d", "steady", 25, 25),
    }
    assert len({(topic_of(m), m.cluster_id) for m in messages}) == len({m.cluster_id for m in messages}) == 4
    assert sorted(id for m in messages if m.window == 1 for id in m.doc_ids) == sorted(page["id"] for page in first)
    message = messages[0]
    assert (message.window_start, message.window_end) == ("2027-01-15T08:00:00Z", "2027-01-15T08:01:00Z")
    assert [page.id for page in message.typical] == message.doc_ids[:3]
    assert ([other.cluster_id for other in message.similar], set(message.views)) == ([2, 3], {"content", "embedding"})


@pytest.mark.parametrize("hop", [None, 20])
def test_a_restart_at_any_entry_changes_nothing(hop):
    rules = WindowRules(60, hop, max_pages=27, min_pages=5, k=2)
    entries = journal(*(pages_on("ab", each=17, seed=seed)[0] for seed in range(3)))
    rng = random.Random(0)
    for at in (9, 6, 2):  # an agent journalled a batch twice
        entries.insert(at + rng.randrange(3), entries[at])
    expected = follow(Clusterer(rules), entries)
    assert len({id for message in expected for id in message.doc_ids}) == 102
    if hop is None:
        assert sum(message.size for message in expected) == 102
    messages, saved = [], None
    for stop in range(1, len(entries) + 1):
        clusterer = Clusterer(rules, saved)
        messages += follow(clusterer, entries, until=stop)
        saved = clusterer.state()
    assert messages == expected
    assert Clusterer(rules, saved).position == len(entries)


def test_a_large_cluster_spans_several_messages_that_kafka_accepts():
    pages = [{"id": f"{n:字>2000}", "text": "wheat harvest"} for n in range(200)]
    messages = follow(Clusterer(MINUTE), journal(pages))
    assert [(m.part, m.parts, m.size) for m in messages] == [(part, 5, 200) for part in range(1, 6)]
    assert [id for message in messages for id in message.doc_ids] == [page["id"] for page in pages]
    assert max(len(msgspec.json.encode(message)) for message in messages) < 500_000


def test_no_window_stops_the_stream():
    odd = [{"id": 1, "text": ""}, {"id": 2, "text": "the of", "url": "http://[", "time": -1e10}]
    messages = follow(Clusterer(WindowRules(60, k=5)), journal(odd, [{"id": 3, "html": "<a href='//['>x</a>"}]))
    assert [message.doc_ids for message in messages] == [[1, 2], [3]]


def test_a_window_that_raises_is_set_aside_with_its_cause_and_the_next_goes_on():
    def failing(window, k, history):
        if len(window.pages) == 30:
            raise ZeroDivisionError("no centre")
        return cluster_window(window, k, history)

    entries = journal(pages_on("ab")[0], pages_on("c", seed=1)[0], pages_on("ab", seed=2)[0])
    messages, letters, saved = [], [], None
    for stop in range(1, len(entries) + 1):
        clusterer = Clusterer(MINUTE, saved, failing)
        for position in range(clusterer.position or 0, stop):
            messages += clusterer.apply(position, entries[position])
            letters += clusterer.dead_letters
        saved = clusterer.state()
    assert [(m.window, m.trend) for m in messages] == [(1, "new"), (1, "new"), (2, "steady"), (2, "steady")]
    assert [letter.cause for letter in letters] == [
        "the window from 2027-01-15T08:01:00Z to 2027-01-15T08:02:00Z could not be clustered: "
        "ZeroDivisionError('no centre')"
    ]


def test_another_process_gives_the_same_messages_also_after_it_is_killed():
    entries = journal(pages_on("ab")[0], pages_on("ab", seed=1)[0])
    others = set(multiprocessing.active_children())
    with ClusteringProcess() as process:
        clusterer = Clusterer(MINUTE, executor=process)
        messages = follow(clusterer, entries, until=len(entries) - 1)
        (child,) = set(multiprocessing.active_children()) - others
        child.kill()
        messages += follow(clusterer, entries)
    assert messages == follow(Clusterer(MINUTE), entries)


def test_a_window_is_not_set_aside_because_its_process_is_told_to_stop(monkeypatch):
    start = SpawnProcess.start
    monkeypatch.setattr(SpawnProcess, "start", lambda child: (start(child), child.terminate()))
    with ClusteringProcess() as process, pytest.raises(ChildProcessError):
        follow(Clusterer(MINUTE, executor=process), journal(pages_on("ab")[0]))


def test_state_of_format_1_opens_and_its_ids_go_on():
    """The fixture was saved in the second minute of this journal."""
    saved = (Path(__file__).parent / "clusterer-state-1.bin").read_bytes()
    messages = follow(Clusterer(MINUTE, saved), journal(pages_on("ab")[0], pages_on("bc", seed=1)[0]))
    assert {(m.window, topic_of(m), m.trend, m.size) for m in messages} == {(2, "b", "steady", 30), (2, "c", "new", 30)}
    with pytest.raises(UnreadableState):
        Clusterer(MINUTE, b"\x09" + saved[1:])


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ([], repr(WindowRules(600.0))),
        (["--window", "2h", "--window-hop", "30m", "--clusters", "4"], repr(WindowRules(7200.0, 1800.0, k=4))),
        (["--no-clustering"], "None"),
        (["--window", "soon"], "not a duration"),
    ],
)
def test_options(arguments, shown):
    command = click.command("show")(window_options(lambda windows: print(windows)))
    assert shown in CliRunner().invoke(command, arguments).output
