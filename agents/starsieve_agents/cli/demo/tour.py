"""The demo's first part, in the terminal: decisions with their reasons, then what feedback changes."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from rich import box
from rich.table import Column, Table

from starsieve.filtering.reports import Verdict
from starsieve.messages import Decision
from starsieve.text.pages import accept
from starsieve_agents.cli.demo import sample
from starsieve_agents.cli.output.terminal import result_console
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.journal import Kind
from starsieve_agents.pipeline.questions import WhyNot

FIRST_STORIES = 36
TAUGHT_PROFILE = "grain"
WANTED_SECTION, UNWANTED_SECTION = "farming", "cooking"
SHOWN_CHANGES = 8
WIDTH = 110

Story = dict[str, Any]


async def send(backend: Backend, kind: Kind, *messages: dict[str, Any]) -> None:
    await backend.submit([backend.ingest.event(kind, Record(msgspec.json.encode(one))) for one in messages])


def dated(story: Story) -> Story:
    return story | {"time": datetime.now(UTC).isoformat(timespec="seconds")}


async def tour(backend: Backend) -> None:
    seen, coming = sample.stories()[:FIRST_STORIES], sample.stories()[FIRST_STORIES:]
    say = result_console().print
    say("\nThree profiles, made of a few keywords each:", style="bold")
    for profile in sample.profiles():
        say(f"  {profile['id']:<9} {profile['keywords']}")
    await send(backend, "profile", *sample.profiles())
    await send(backend, "document", *map(dated, seen))
    items = backend.history.decisions.page(after="", limit=1000)
    decisions = [msgspec.json.decode(item.json, type=Decision) for item in items]
    say(f"\n{len(seen)} stories pass (model-written, not real news), and {len(decisions)} are delivered:", style="bold")
    say(_decision_table(decisions))
    await _teach(backend, seen, coming)


def _decision_table(decisions: list[Decision]) -> Table:
    table = _table(Column("profile", width=8), Column("score", width=5), _line("story", 3), _line("why", 2))
    for one in sorted(decisions, key=lambda one: one.profile_id):
        reason = "a repeat" if one.duplicate_of else ", ".join(one.why.terms[:3])
        table.add_row(one.profile_id, f"{one.score:.2f}", one.title, reason)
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
    say = result_console().print
    say(f"The reader of `{TAUGHT_PROFILE}` wants farm news, and judges two stories:", style="bold")
    say(f"  relevant      {news['title']}\n  not relevant  {recipe['title']}", table)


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
