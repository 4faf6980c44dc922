"""The demo's first part, in the terminal: keywords, feedback, a query, a second language, a library and a digest."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from rich import box
from rich.table import Column, Table

from starsieve.filtering.reports import Verdict
from starsieve.messages import Decision
from starsieve.organiser.library import Library
from starsieve.text.pages import accept
from starsieve_agents.cli.demo import digest, sample
from starsieve_agents.cli.demo.sample import Story
from starsieve_agents.cli.output.terminal import result_console
from starsieve_agents.delivery.batches import Stories
from starsieve_agents.http.organiser.shelf import Shelf
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.history.search import Found
from starsieve_agents.pipeline.journal import Kind
from starsieve_agents.pipeline.questions import WhyNot

FIRST_STORIES = 36
TAUGHT_PROFILE = "grain"
WANTED_SECTION, UNWANTED_SECTION = "farming", "cooking"
SHOWN_CHANGES = 8
LIBRARY = "Sample stories"
SHOWN_TOPICS = 5
WIDTH = 110


async def send(backend: Backend, kind: Kind, *messages: dict[str, Any]) -> None:
    await backend.submit([backend.ingest.event(kind, Record(msgspec.json.encode(one))) for one in messages])


def dated(story: Story) -> Story:
    return story | {"time": datetime.now(UTC).isoformat(timespec="seconds")}


async def tour(backend: Backend, folder: Path, url: str) -> None:
    """`folder` gets the library, and `url` is the server's."""
    seen, coming = sample.stories()[:FIRST_STORIES], sample.stories()[FIRST_STORIES:]
    await digest.add_destination(backend, url)
    await _keywords(backend, seen)
    await _teach(backend, seen, coming)
    await _query(backend)
    await _german(backend)
    await _library(folder)
    _digest(backend)


async def _keywords(backend: Backend, stories: list[Story]) -> None:
    _heading("\nThree profiles, made of a few keywords each:")
    for profile in sample.profiles():
        _say(f"  {profile['id']:<9} {profile['keywords']}")
    await send(backend, "profile", *sample.profiles())
    decisions = await _decisions_after(backend, "document", *map(dated, stories))
    _heading(f"\n{len(stories)} stories pass (model-written, not real news), and {len(decisions)} are delivered:")
    _say(_decision_table(decisions))


async def _query(backend: Backend) -> None:
    decisions = await _decisions_after(backend, "profile", sample.QUERY_PROFILE | {"backfill": True})
    _heading(f"A profile may also be a query. This one looks back for: {sample.QUERY_PROFILE['query']}")
    _say(_decision_table(decisions))


async def _german(backend: Backend) -> None:
    await send(backend, "profile", sample.GERMAN_PROFILE)
    decisions = await _decisions_after(backend, "document", *map(dated, sample.german_stories()))
    _heading(f"German stories join the stream. A new profile finds compounds too: {sample.GERMAN_PROFILE['query']}")
    _say(_decision_table(decisions))


async def _library(folder: Path) -> None:
    library = await asyncio.to_thread(Library, [*sample.stories(), *sample.german_stories()])
    Shelf(folder).create(LIBRARY, library)
    table = _table(Column("stories", width=7, justify="right"), _line("keywords", 1), _line("a typical story", 1))
    for topic in [topic for topic in library.view().topics if topic.number][:SHOWN_TOPICS]:
        table.add_row(str(topic.size), ", ".join(topic.keywords[:4]), topic.typical.title)
    _heading(f"The Organiser sorts a library of all {len(library)} stories into topics. These are the largest:")
    _say(table)


def _digest(backend: Backend) -> None:
    stories = Stories()
    for item in _history(backend):
        stories.add(item)
    _heading(f"A digest is one e-mail a day. It would show these {len(stories)} deliveries as {stories.count} stories.")


async def _decisions_after(backend: Backend, kind: Kind, *messages: dict[str, Any]) -> list[Decision]:
    """Send the messages, and give the decisions that they cause."""
    earlier = len(_history(backend))
    await send(backend, kind, *messages)
    return [Found.of(item).decision for item in _history(backend)[earlier:]]


def _history(backend: Backend) -> list[Item]:
    return backend.history.decisions.page(after="", limit=1000)


def _decision_table(decisions: list[Decision]) -> Table:
    table = _table(Column("profile", width=8), Column("score", width=5), _line("story", 3), _line("why", 2))
    for one in sorted(decisions, key=lambda one: one.profile_id):
        words = ", ".join((one.why.matches or one.why.terms)[:3]) or "its meaning"
        table.add_row(one.profile_id, f"{one.score:.2f}", one.title, "a repeat" if one.duplicate_of else words)
    return table


async def _teach(backend: Backend, seen: list[Story], coming: list[Story]) -> None:
    """Play a reader who wants farm news: up for the first such story, and down for the recipe that scored best."""
    news = _sections(seen, WANTED_SECTION)[0]
    recipes = _sections(seen, UNWANTED_SECTION)
    scores = [verdict.score or 0 for verdict in await _verdicts(backend, recipes)]
    recipe = recipes[scores.index(max(scores))]
    later = _sections(coming, UNWANTED_SECTION, WANTED_SECTION)
    before = await _verdicts(backend, later)
    for story, relevant in ((news, True), (recipe, False)):
        await send(backend, "feedback", {"profile_id": TAUGHT_PROFILE, "doc_id": story["id"], "relevant": relevant})
    after = await _verdicts(backend, later)

    table = _table(_line("a story still to come", 1), Column("before", width=14), Column("after", width=14))
    rows = sorted(zip(later, before, after, strict=True), key=lambda row: -(row[1].score or 0))
    for story, old, new in sorted(rows[:SHOWN_CHANGES], key=lambda row: row[0]["meta"]["section"]):
        table.add_row(story["title"], _outcome(old), _outcome(new))
    _heading(f"The reader of `{TAUGHT_PROFILE}` wants farm news, and judges two stories:")
    _say(f"  relevant      {news['title']}\n  not relevant  {recipe['title']}", table)


def _heading(sentence: str) -> None:
    result_console().print(sentence, style="bold")


def _say(*things: str | Table) -> None:
    result_console().print(*things)


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, width=min(result_console().width, WIDTH))


def _line(header: str, share: int) -> Column:
    return Column(header, ratio=share, no_wrap=True)


def _sections(stories: list[Story], *names: str) -> list[Story]:
    return [story for story in stories if story["meta"]["section"] in names]


async def _verdicts(backend: Backend, stories: list[Story]) -> list[Verdict]:
    return [await backend.ask(WhyNot(TAUGHT_PROFILE, accept(story))) for story in stories]


def _outcome(verdict: Verdict) -> str:
    return f"{verdict.score or 0:.2f} {'delivered' if verdict.stage == 'delivered' else 'held back'}"
