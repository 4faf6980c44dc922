"""`starsieve library`: the topic organiser."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from starsieve_agents.cli.input_options import input_options
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note, working
from starsieve_agents.connections.options import bundle, option

if TYPE_CHECKING:
    from starsieve.messages import DocumentId
    from starsieve.organiser.library import Library
    from starsieve.text.pages import Page
    from starsieve_agents.sources.files.reader import Reader

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _topic_path(_context: click.Context, _argument: click.Parameter, text: str | None) -> list[int]:
    from starsieve.organiser.paths import read_path

    return read_path(text or "")


library_argument = click.argument("file", metavar="LIBRARY", type=FILE)
topic_argument = click.argument("path", metavar="TOPIC", callback=_topic_path)
level_argument = click.argument("path", metavar="[TOPIC]", callback=_topic_path, required=False)
limit_options = bundle(
    "limits",
    dict,
    depth=option("--depth", default=0, help="Follow links within each site this many steps."),
    max_pages=option("--max-pages", default=100, help="Fetch no more URLs than this."),
    max_bytes=option("--max-bytes", default=5 * 2**20, help="Skip larger pages."),
    page_seconds=option("--page-seconds", default=15.0, help="Skip slower pages."),
    total_seconds=option("--total-seconds", default=120.0, help="Stop fetching after this long."),
)


@click.group("library")
def command() -> None:
    """Organise documents by topic, in a library file.

    A TOPIC is its number as `show` prints it: 2 at the top, 2.1 inside that.
    """


@command.command()
@click.argument("file", metavar="LIBRARY", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--empty", is_flag=True, help="Start without documents, to add from the web.")
@json_option
@input_options
def new(file: Path, empty: bool, as_json: bool, reader: "Reader") -> None:
    """Make a library from files, folders or standard input."""
    from starsieve.organiser.library import Library
    from starsieve_agents.http.organiser.shelf import refuse_existing, save_new

    refuse_existing(file)
    if empty and reader.paths:
        raise click.UsageError("--empty takes no files")
    pages = [] if empty else list(reader.pages())
    if not pages and not empty:
        raise click.ClickException("no documents were found; --empty makes a library without any")
    with working("Organising"):
        library = Library(pages)
        save_new(library, file)
    _show(library, [], as_json)


@command.command()
@library_argument
@click.option("--replace", is_flag=True, help="A record replaces the document that has its id.")
@input_options
def add(file: Path, replace: bool, reader: "Reader") -> None:
    """Add files, folders or standard input.

    A file that is one document replaces its earlier version. Different records with one id are both kept.
    """
    records = list(reader.records())
    _add(file, [record.page for record in records], replace or {record.file for record in records})


@command.command("add-web")
@library_argument
@click.argument("urls", nargs=-1, required=True)
@limit_options
def add_web(file: Path, urls: Sequence[str], limits: dict[str, float]) -> None:
    """Fetch pages, as far as robots.txt allows, and add them."""
    _fetch(file, urls, limits)


@command.command("add-search")
@library_argument
@click.argument("words", nargs=-1, required=True)
@click.option("--searxng", metavar="URL", required=True, help="A SearXNG instance that answers in JSON.")
@click.option("--results", type=click.IntRange(1, 200), default=30, help="How many results to fetch.")
@limit_options
def add_search(file: Path, words: Sequence[str], searxng: str, results: int, limits: dict[str, float]) -> None:
    """Search the web, fetch the results, and add them."""
    import asyncio

    from starsieve_agents.sources.web.search import search

    with working("Searching"):
        urls = asyncio.run(search(searxng, " ".join(words), results))
    _fetch(file, urls, limits)


@command.command()
@library_argument
@level_argument
@json_option
def show(file: Path, path: list[int], as_json: bool) -> None:
    """List the topics at the top, or zoom into TOPIC."""
    with _opened(file) as library:
        _show(library, path, as_json)


@command.command()
@library_argument
@level_argument
@click.option("--search", default="", metavar="WORDS", help="Only documents that hold all of these.")
@click.option("--limit", type=click.IntRange(min=1), help="Only the most typical ones.")
@json_option
def titles(file: Path, path: list[int], search: str, limit: int | None, as_json: bool) -> None:
    """List the documents, or those of TOPIC, most typical first."""
    from starsieve.organiser.paths import write_path
    from starsieve_agents.cli.output.rows import show_rows

    with _opened(file) as library:
        found = library.titles(path[:-1], topic=path[-1] if path else None, search=search, limit=limit)
    rows = [
        {"topic": write_path([*path[:-1], one.topic]), "id": one.id, "title": one.title, "url": one.url}
        for one in found.items
    ]
    show_rows(rows, ["topic", "id", "title"], as_json=as_json)


@command.command()
@library_argument
@click.argument("doc_id", metavar="ID")
def text(file: Path, doc_id: str) -> None:
    """Print one document."""
    from starsieve_agents.cli.output.terminal import printable

    with _opened(file) as library:
        page = library.document(doc_id)
    for line in f"{page.title}\n\n{page.text}".strip().splitlines():
        click.echo(printable(line))


@command.command()
@library_argument
@topic_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(file: Path, path: list[int], yes: bool) -> None:
    """Remove the documents of TOPIC."""
    with _opened(file) as library:
        topic = library.topic(path)
        what = f"{counted(topic.size, 'document')} ({', '.join(topic.keywords[:4])})"
        if not yes:
            click.confirm(f"Remove {what}?", abort=True, err=True)
        library.remove_cluster(path)
    note(f"Removed {what}; {len(library):,} remain.")


@command.command("remove-document")
@library_argument
@click.argument("doc_ids", metavar="ID...", nargs=-1, required=True)
def remove_document(file: Path, doc_ids: Sequence[str]) -> None:
    """Remove single documents."""
    with _opened(file) as library:
        for doc_id in set(doc_ids):
            library.remove_document(doc_id)
    note(f"Removed {counted(len(set(doc_ids)), 'document')}; {len(library):,} remain.")


@command.command()
@library_argument
@json_option
def reorganise(file: Path, as_json: bool) -> None:
    """Find the topics afresh. They get new numbers."""
    with _opened(file) as library:
        with working("Organising"):
            library.reorganise()
        _show(library, [], as_json)


@command.command()
@library_argument
@topic_argument
@click.argument("name")
def follow(file: Path, path: list[int], name: str) -> None:
    """Print a profile called NAME that follows TOPIC."""
    from starsieve_agents.cli.output.rows import write_json_lines

    with _opened(file) as library:
        write_json_lines([library.profile(path, name)])


@contextmanager
def _opened(file: Path) -> Iterator["Library"]:
    from starsieve_agents.http.organiser.shelf import using_file

    with using_file(file) as library:
        yield library


def _show(library: "Library", path: list[int], as_json: bool) -> None:
    from starsieve.organiser.paths import write_path
    from starsieve_agents.cli.output.rows import show_rows

    view = library.view(path)
    rows = [
        {
            "topic": write_path([*path, topic.number]),
            "size": topic.size,
            "keywords": topic.keywords[:5],
            "distinctive": topic.distinctive[:5],
            "typical": topic.typical.title,
        }
        for topic in view.topics
    ]
    title = f"{counted(view.size, 'document')} at sigma {view.sigma}: {', '.join(view.keywords)}"
    show_rows(rows, ["topic", "size", "keywords", "distinctive", "typical"], title, as_json)


def _add(file: Path, pages: list["Page"], replace: "bool | Container[DocumentId]" = True) -> None:
    with working("Organising"), _opened(file) as library:
        added = library.add(pages, replace)
    note(f"{added.new:,} new, {added.updated:,} updated, {added.unchanged:,} unchanged; {len(library):,} in all.")


def _fetch(file: Path, urls: Sequence[str], limits: dict[str, float]) -> None:
    import asyncio

    from starsieve.messages import parse
    from starsieve_agents.sources.web.crawler import Limits, crawl

    with working("Fetching") as report:
        # The user names these URLs from their own machine, so private addresses are theirs to ask for.
        found = asyncio.run(crawl(urls, parse(limits, Limits), None, lambda done: report(done, counted(done, "URL"))))
    for skipped in found.skipped:
        note(f"{skipped.url}: {skipped.cause}")
    _add(file, found.pages)
    if missed := sum(skipped.url in urls for skipped in found.skipped):
        raise click.ClickException(f"{counted(missed, 'URL')} could not be fetched")
