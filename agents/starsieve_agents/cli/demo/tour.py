"""The demo's first part, in the terminal: keywords, feedback, a query, a second language, a library and a digest."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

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

UNTAUGHT_STORIES = 12  # they pass before the reader has judged any
FIRST_STORIES = 36
WANTED_SECTIONS = {"grain": "farming", "security": "security", "space": "space"}  # by profile
SHOWN_CHANGES = 4  # of wanted stories, and again of others
LIBRARY = "Sample stories"
SHOWN_TOPICS = 5
WIDTH = 110


class Change(NamedTuple):
    """What a profile would make of a story that is still to come, before and after the feedback."""

    profile: str
    story: Story
    before: Verdict
    after: Verdict

    @property
    def wanted(self) -> bool:
        return _wanted(self.profile, self.story["meta"])


async def send(backend: Backend, kind: Kind, *messages: dict[str, Any]) -> None:
    await backend.submit([backend.ingest.event(kind, Record(msgspec.json.encode(one))) for one in messages])


def dated(story: Story) -> Story:
    return story | {"time": datetime.now(UTC).isoformat(timespec="seconds")}


async def tour(backend: Backend, folder: Path, url: str) -> None:
    """`folder` gets the library, and `url` is the server's."""
    seen, coming = sample.stories()[:UNTAUGHT_STORIES], sample.stories()[UNTAUGHT_STORIES:]
    await digest.add_destination(backend, url)
    await _teach(backend, await _keywords(backend, seen), coming)
    await send(backend, "document", *map(dated, sample.stories()[UNTAUGHT_STORIES:FIRST_STORIES]))
    await _query(backend)
    await _german(backend)
    await _library(folder)
    _digest(backend)


async def _keywords(backend: Backend, stories: list[Story]) -> list[Decision]:
    _heading("\nThree profiles, made of a few keywords each:")
    for profile in sample.profiles():
        _say(f"  {profile['id']:<9} {profile['keywords']}")
    await send(backend, "profile", *sample.profiles())
    decisions = await _decisions_after(backend, "document", *map(dated, stories))
    _heading(f"\n{len(stories)} stories pass (model-written, not real news), and {len(decisions)} are delivered:")
    _say(_decision_table(decisions))
    return decisions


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
    table = _table(Column("profile", width=8), Column("score", width=5), _line("story", 2), _line("why", 1))
    for one in sorted(decisions, key=lambda one: one.profile_id):
        words = ", ".join((one.why.matches or one.why.terms)[:3]) or "its meaning"
        table.add_row(one.profile_id, f"{one.score:.2f}", one.title, "a repeat" if one.duplicate_of else words)
    return table


async def _teach(backend: Backend, delivered: list[Decision], coming: list[Story]) -> None:
    """Play readers who judge what they were sent, and show the effect on all the rest of the sample."""
    pairs = [(profile, story) for profile in WANTED_SECTIONS for story in coming]
    before = await _verdicts(backend, pairs)
    for one in delivered:
        relevant = _wanted(one.profile_id, one.meta or {})
        await send(backend, "feedback", {"profile_id": one.profile_id, "doc_id": one.doc_id, "relevant": relevant})
    after = await _verdicts(backend, pairs)
    changes = [Change(*pair, old, new) for pair, old, new in zip(pairs, before, after, strict=True)]
    changes.sort(key=lambda change: -(change.before.score or 0))

    mistakes = [one for one in delivered if not _wanted(one.profile_id, one.meta or {})]
    _heading("The sample has look-alikes, written to fool keywords. The readers judge what they were sent:")
    _say(f"  relevant      {len(delivered) - len(mistakes)} stories", *(f"  not relevant  {m.title}" for m in mistakes))
    _heading(f"\nThis is what that changes for the {len(coming)} stories still to come:")
    table = _table(_line("story", 1), Column("before", width=14), Column("after", width=14))
    for wanted, name in ((False, "Unwanted"), (True, "Wanted")):
        group = [change for change in changes if change.wanted == wanted]
        old, new = (sum(map(_delivers, each)) for each in zip(*((c.before, c.after) for c in group), strict=True))
        label = f"{name} stories, of {len(group)}" if wanted else f"{name} stories"
        table.add_row(label, f"{old:>4} delivered", f"{new:>4} delivered", style="bold")
        for change in group[:SHOWN_CHANGES]:
            table.add_row(f"  {change.story['title']}", _outcome(change.before), _outcome(change.after))
    _say(table)


def _heading(sentence: str) -> None:
    result_console().print(sentence, style="bold")


def _say(*things: str | Table) -> None:
    for thing in things:
        result_console().print(thing)


def _table(*columns: Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, width=min(result_console().width, WIDTH))


def _line(header: str, share: int) -> Column:
    return Column(header, ratio=share, no_wrap=True)


def _wanted(profile: str, meta: dict[str, Any]) -> bool:
    return bool(meta["section"] == WANTED_SECTIONS[profile])


async def _verdicts(backend: Backend, pairs: list[tuple[str, Story]]) -> list[Verdict]:
    return [await backend.ask(WhyNot(profile, accept(story))) for profile, story in pairs]


def _delivers(verdict: Verdict) -> bool:
    return verdict.stage == "delivered"


def _outcome(verdict: Verdict) -> str:
    return f"{verdict.score or 0:.2f} {'delivered' if _delivers(verdict) else 'held back'}"
