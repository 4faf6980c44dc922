import asyncio
import json
import shutil
from pathlib import Path

import pytest

from starsieve.text.pages import Page
from starsieve.windows.messages import ClusterMessage, TypicalPage
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.history import Database, History
from starsieve_agents.pipeline.history.decisions import kept_texts
from starsieve_agents.pipeline.history.feed import SMALLEST_CAPACITY, Item
from starsieve_agents.pipeline.journal import Erased, Original, ProfileDeleted


def items(numbers, size=10):
    return [Item(str(n), "odd" if n % 2 else "even", f"d{n}", b"x" * size, time=n) for n in numbers]


def filled(count, size=10, capacity=SMALLEST_CAPACITY):
    history = History(Database(), capacity)
    history.decisions.add(items(range(count), size))
    return history


def ids(found):
    return [int(item.id) for item in found]


def cluster(window, *doc_ids):
    typical = [TypicalPage(doc_ids[0], "a title", None)]
    titles = [f"about {doc_id}" for doc_id in doc_ids]
    return ClusterMessage(window, "", "", 2, 1, 1, "new", 2, 0, [], typical, {}, [], list(doc_ids), titles)


def test_pages_run_both_ways_and_by_key():
    feed = filled(10).decisions
    assert ids(feed.page(limit=3)) == [9, 8, 7]
    assert ids(feed.page("even", before="6", limit=2)) == [4, 2]
    assert ids(feed.page("odd", after="5")) == [7, 9]
    assert ids(feed.page(["odd", "even", "other"], after="", limit=3)) == [0, 1, 2]
    assert feed.page([]) == []


def test_a_removed_item_still_serves_as_a_cursor():
    feed = filled(5).decisions
    feed.blank("doc_id", "d2")
    assert (feed.get("2"), feed.count()) == (None, 4)
    assert ids(feed.page(after="2")) == [3, 4]
    assert ids(feed.page(before="2")) == [1, 0]


def test_removing_up_to_a_time_spares_what_came_later():
    feed = filled(6).decisions
    feed.blank("key", "odd", until=3)
    assert ids(feed.page("odd")) == [5]


def test_the_oldest_leave_when_the_bytes_are_used_up():
    feed = filled(100, size=SMALLEST_CAPACITY // 10).decisions
    assert ids(feed.page(after="3")) == list(range(90, 100))
    assert feed.page(before="3") == []


def test_a_text_stays_exactly_as_long_as_a_decision_about_it():
    history = filled(0)
    for number in range(40):
        pages = [Page(f"d{number}", text="wheat " * 10_000)]
        history.decisions.add(items([number]), kept_texts(pages))
    listed = ids(history.decisions.page())
    assert 10 < len(listed) < 20
    assert [number for number in reversed(range(40)) if history.document(f"d{number}")] == listed
    history.forget([Erased("d39")])
    assert history.document("d39") is None and history.document("d38").text.startswith("wheat")


def test_what_a_destination_is_owed_outlasts_the_history():
    async def owed(history, profile):
        return ids((await history.outbox.read([profile], 0, await history.outbox.end())).items)

    history = filled(0)
    history.decisions.hold({"odd": 0})
    for number in range(40):
        history.decisions.add(items([number], SMALLEST_CAPACITY // 10))
    assert ids(history.decisions.page("odd", after="")) == [31, 33, 35, 37, 39]
    assert asyncio.run(owed(history, "odd")) == list(range(1, 40, 2))
    assert asyncio.run(owed(history, "even")) == [30, 32, 34, 36, 38]
    history.decisions.hold({})
    history.decisions.add(items([40]))
    assert asyncio.run(owed(history, "odd")) == [31, 33, 35, 37, 39]


def test_erasing_reaches_clusters_and_dead_letters():
    history = filled(0)
    history.add_clusters([cluster(1, 7, "b"), cluster(2, "c", "d")])
    history.add_dead_letters(
        DeadLetter.of("a cause", 1, Original(kind, json.dumps(value).encode()))
        for kind, value in [("document", {"id": 7, "text": 1}), ("feedback", {"doc_id": "7"}), ("profile", {"id": "7"})]
    )
    history.forget([Erased("7")])
    ((first,), (second,)) = history.window(1), history.window(2)
    assert (first.doc_ids, first.titles, first.typical, second.doc_ids) == (["b"], ["about b"], [], ["c", "d"])
    assert [item.key for item in history.dead_letters.page()] == ["profile"]


@pytest.mark.parametrize(
    "work",
    [
        lambda history: history.decisions.page(after="expired", limit=1),
        lambda history: history.decisions.page("odd", before="expired"),
        lambda history: history.forget([Erased("d5")]),
        lambda history: history.forget([ProfileDeleted("other")]),
    ],
)
def test_neither_an_expired_cursor_nor_forgetting_reads_the_whole_history(work):
    database, steps = Database(), []
    history = History(database)
    history.decisions.add(items(range(10_000), size=1000))
    history.add_clusters(cluster(window, f"d{window}") for window in range(5000))
    database.connection.set_progress_handler(lambda: steps.append(1), 100)
    work(history)
    assert len(steps) * 100 < 2000


def test_the_history_of_version_1_opens_whole(tmp_path):
    database = Database(shutil.copy(Path(__file__).parents[1] / "service/saved/data-1.sqlite3", tmp_path))
    stored = database.connection.execute("SELECT id, doc_id, json FROM decisions ORDER BY position").fetchall()
    History(database)
    history = History(database)
    assert len(stored) > 3
    assert [item.json for item in history.decisions.page(after=stored[0][0])] == [row[2] for row in stored[1:]]
    history.forget([Erased(stored[1][1])])
    assert stored[1][1] not in [item.doc_id for item in history.decisions.page()]
