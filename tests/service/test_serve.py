"""`starsieve serve` as a process: crashes, its data folder, and clustering."""

import asyncio
import json
import random
import re
import sqlite3
import time
from contextlib import suppress
from threading import Thread

import httpx
import msgspec
import pytest

from serving import Http, Serve, eventually, run, running_demo, sent_events
from starsieve import Filter, Library
from starsieve_agents.cli.demo import sample
from starsieve_agents.cli.demo.tour import send
from starsieve_agents.embedded import store
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.embedded.store import FILE, DataFolder
from starsieve_agents.pipeline.backend import Unavailable
from starsieve_agents.pipeline.journal import Erased


def on_disk(server):
    return b"".join(path.read_bytes() for path in server.data.glob(f"{FILE}*"))


def test_what_was_acknowledged_survives_kill_9_and_nothing_repeats(tmp_path):
    requests = [("profiles", profile) for profile in sample.profiles()]
    for number in range(400):
        story = sample.stories()[number % 90] | {"id": number}
        requests.append(("documents", story))
        if number % 4 == 0:
            wanted = story["meta"]["section"] == "farming"
            requests.append(("feedback", {"profile_id": "grain", "doc_id": number, "relevant": wanted}))

    sieve, expected = Filter(), []
    for route, message in requests:
        if route == "documents":
            expected += sieve.process([message])
        else:
            sieve.put_profile(message) if route == "profiles" else sieve.feedback(**message)

    acknowledged = []

    def send_on(http):
        with suppress(httpx.TransportError):
            for route, message in requests[len(acknowledged) :]:
                acknowledged.append(http.ok("POST", f"/api/{route}", message))

    with Serve(tmp_path, "--no-clustering") as server:
        for count, end in [(100, server.kill), (200, server.stop), (350, server.kill)]:
            sender = Thread(target=send_on, args=[server.http])
            sender.start()
            eventually(lambda count=count: len(acknowledged) >= count)
            end()
            sender.join()
            server.start()
        send_on(server.http)
        assert server.http.every("/api/decisions") == json.loads(msgspec.json.encode(expected))
        assert server.http.ok("GET", "/api/profiles/grain/report") == json.loads(
            msgspec.json.encode(sieve.report("grain"))
        )


def test_a_data_folder_or_port_in_use_is_refused(serve, tmp_path):
    second = run("serve", "--data", serve.data, "--port", 0)
    assert (second.returncode, second.stderr) == (
        1,
        f"Error: the data folder {serve.data} is in use by another starsieve process\n",
    )
    third = run("serve", "--data", tmp_path, "--port", serve.http.base_url.port)
    assert re.fullmatch(r"Error: cannot listen on .* in use.*--port\n", third.stderr)


@pytest.mark.parametrize("later_format", [True, False])
def test_unreadable_state_stops_it_rather_than_start_empty(tmp_path, later_format):
    if later_format:
        sqlite3.connect(tmp_path / FILE).execute("PRAGMA user_version = 99").connection.close()
    else:
        (tmp_path / FILE).write_text("not a database " * 100)
    result = run("serve", "--data", tmp_path, "--port", 0)
    assert result.returncode == 1
    assert ("upgrade" if later_format else "not a database") in result.stderr


def test_windows_are_clustered_once_across_a_crash_and_an_erasure_reaches_the_disk(tmp_path):
    stories = sample.stories()
    private = {"id": "private", "title": "Quokkagate", "text": "wheat harvest of the quokkagate affair"}
    with Serve(tmp_path, "--window-pages", 40, "--window", "36500d", "--map", "text=body") as server:

        def post(documents):
            server.http.ok("POST", "/api/documents", [{**one, "text": None, "body": one["text"]} for one in documents])

        server.http.ok("POST", "/api/profiles", sample.profiles())
        post([private, *stories[:55], private | {"id": "private too"}])
        eventually(lambda: server.http.ok("GET", "/api/windows")["items"], seconds=240)
        server.kill()
        server.start()
        assert b"Quokkagate" in on_disk(server)
        server.http.ok("DELETE", "/api/documents/private")
        server.http.ok("DELETE", "/api/documents/private too")
        assert b"quokkagate" not in on_disk(server).lower()

        post(stories[55:])
        eventually(lambda: len(server.http.ok("GET", "/api/windows")["items"]) == 2)
        clusters = [one for window in (1, 2) for one in server.http.ok("GET", "/api/clusters", window=window)["items"]]
        members = [doc_id for cluster in clusters for doc_id in cluster["doc_ids"]]
        assert len(members) > 75
        assert sorted(members) == sorted(story["id"] for story in stories[: len(members)])
        assert server.stop() == 0


def test_the_disk_levels_off(tmp_path):
    async def sizes():
        backend = EmbeddedBackend(tmp_path, history_bytes=2**20)
        await send(backend, "profile", {"id": "all", "always": ["report"]})
        await backend.close()
        for turn in range(4):
            backend = EmbeddedBackend(tmp_path, history_bytes=2**20)
            for batch in range(turn * 12, turn * 12 + 12):
                texts = (f"report {batch}x{number} " + "padding of the report " * 50 for number in range(500))
                await send(backend, "document", *({"text": text} for text in texts))
            await backend.close()
            with sqlite3.connect(tmp_path / FILE) as sql:
                used, free = (sql.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count"))
            sql.close()
            yield (used - free) * 4096

    async def collect():
        return [size async for size in sizes()]

    *_, third, fourth = asyncio.run(collect())
    assert fourth - third < 6000 * 50  # the repeat horizon, which is not full yet, takes a few bytes a document


def test_a_full_disk_refuses_the_change_and_loses_nothing(tmp_path):
    async def scenario():
        backend = EmbeddedBackend(tmp_path)
        await send(backend, "profile", {"id": "all", "always": ["report"]})
        large = {"id": "large", "text": "report " * 200_000}
        backend.store.database.connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(Unavailable, match="full"):
            await send(backend, "document", large)
        assert "full" in backend.problem()
        backend.store.database.connection.execute("PRAGMA max_page_count = 1000000")
        await send(backend, "document", large)
        assert [item.doc_id for item in backend.history.decisions.page()] == ["large"]
        assert await backend.owner.until(lambda: backend.problem() is None, 60)
        await backend.close()

    asyncio.run(scenario())


def test_the_demo_explains_then_streams():
    with running_demo(pause=0.05) as (demo, shown):
        assert "model-written" in shown
        assert re.search(r"grain +0\.\d\d +Drought cuts wheat.*wheat", shown)
        with Http(re.search(r"http://\S+", shown)[0]) as http:
            with http.stream("GET", "/api/decisions/stream") as response:
                assert next(sent_events(response))["time"]
            assert len(http.every("/api/dead-letters")) == 1
    assert demo.returncode == 0


def test_an_erasure_reaches_the_libraries_of_a_stopped_folder(tmp_path):
    library, file = Library(), tmp_path / "libraries" / "news.library"
    library.add([*sample.stories()[:5], {"id": "private", "title": "Quokkagate", "text": "wheat"}])
    file.parent.mkdir()
    library.save(file)
    asyncio.run(EmbeddedBackend(tmp_path).close())
    assert run("erase", "private", "--data", tmp_path).returncode == 0
    assert len(Library.open(file)) == 5


@pytest.mark.parametrize("small", [True, False])
def test_a_row_that_sqlite_has_moved_leaves_no_copy(tmp_path, monkeypatch, small):
    """In this order, `secure_delete` and an emptied log leave one word behind."""
    monkeypatch.setattr(store, "SMALL_FILE_BYTES", 2**30 if small else 0)
    folder, chance = DataFolder(tmp_path), random.Random(3)
    sql, words = folder.database.connection, [f"quokka{number:03}x" for number in range(60)]
    sql.execute("CREATE TABLE rows (position INTEGER PRIMARY KEY, json)")
    sql.executemany("INSERT INTO rows VALUES (?, ?)", enumerate(word + "r" * chance.randrange(900) for word in words))
    chance.shuffle(order := list(range(len(words))))
    for position in order:
        sql.execute("DELETE FROM rows WHERE position = ?", [position])
        folder.note_remnants()
        folder.clear_remnants(time.time() + (0 if small else store.REWRITE_SECONDS))
        assert words[position].encode() not in b"".join(path.read_bytes() for path in tmp_path.iterdir())
    folder.close()


def test_no_erased_word_lingers_in_the_file(tmp_path):
    async def scenario():
        backend, words = EmbeddedBackend(tmp_path), [f"quokka{letter * 3}" for letter in "abcdefghijklmnopqrstuvwx"]
        await send(backend, "profile", {"id": "all", "always": ["report"]})
        for number, word in enumerate(words):
            await send(backend, "document", {"id": number, "title": word, "text": "report " * (1 + number * 7 % 40)})
        for number in sorted(range(len(words)), key=lambda number: number * 5 % len(words)):
            await backend.submit([Erased(number)])
            assert words[number].encode() not in b"".join(path.read_bytes() for path in tmp_path.glob(f"{FILE}*"))
        await backend.close()

    asyncio.run(scenario())
