"""`starsieve source`: the feeds that a running system polls."""

import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from starsieve_agents.cli.client.options import api_option
from starsieve_agents.cli.output.options import json_option
from starsieve_agents.cli.output.progress import counted, note
from starsieve_agents.cli.sharing import owner_option, share_option

if TYPE_CHECKING:
    from starsieve_agents.cli.client.http import Api

SOURCES = "/api/sources"


@click.group()
def command() -> None:
    """Keep the list of feeds that the server polls."""


@command.command()
@click.argument("given", metavar="URL|FILE.opml...", nargs=-1, required=True)
@click.option("--every", type=click.FloatRange(min=0.1), default=300, metavar="SECONDS", help="Time between polls.")
@click.option("--articles", is_flag=True, help="Fetch the page behind each entry, for feeds that hold only teasers.")
@click.option("--encoding", metavar="NAME", help="Of the feeds, if they state theirs wrongly.")
@owner_option
@share_option
@api_option
def add(api: "Api", given: tuple[str, ...], **settings: Any) -> None:
    """Add feeds, sites that name their feed, or the feeds of OPML files. Adding one again changes it."""
    from starsieve_agents.cli.client.http import Refusal
    from starsieve_agents.sources.feeds.documents import shown

    feeds = [feed for one in given for feed in _feeds_in(one)]
    try:
        answer = api.json("POST", SOURCES, json=[{"url": url, "title": title, **settings} for url, title in feeds])
    except Refusal as refusal:
        if "rejected" not in (answer := refusal.body):
            raise
    for one in answer["rejected"]:
        note(f"{shown(feeds[one['index']][0])}: {one['cause']}")
    note(f"Added {counted(len(answer['items']), 'source')}. `starsieve source list` shows how the polls go.")
    if answer["rejected"]:
        raise click.ClickException(f"{counted(len(answer['rejected']), 'source')} could not be added")


@command.command("list")
@json_option
@api_option
def list_sources(api: "Api", as_json: bool) -> None:
    """List the sources, each with its last success, its count of documents and its error."""
    from starsieve_agents.cli.output.moments import with_local_times
    from starsieve_agents.cli.output.rows import show_rows

    sources = sorted(chain.from_iterable(api.items(SOURCES)), key=lambda source: source["url"])
    columns = ["id", "title", "url", "documents", "last_success", "error"]
    show_rows(with_local_times(sources, ["last_success"], as_json), columns, as_json=as_json)


@command.command()
@api_option
def export(api: "Api") -> None:
    """Print the sources as OPML, which feed readers import."""
    with api.stream("GET", SOURCES, params={"format": "opml"}) as response:
        sys.stdout.buffer.write(response.read())


@command.command()
@click.argument("names", metavar="ID|URL...", nargs=-1, required=True)
@api_option
def poll(api: "Api", names: tuple[str, ...]) -> None:
    """Have sources polled now."""
    for source_id in _ids(api, names):
        api.json("POST", f"{SOURCES}/{source_id}/poll")


@command.command()
@click.argument("names", metavar="ID|URL...", nargs=-1, required=True)
@api_option
def delete(api: "Api", names: tuple[str, ...]) -> None:
    """Stop polling sources. Their documents stay."""
    source_ids = _ids(api, names)
    for source_id in source_ids:
        api.json("DELETE", f"{SOURCES}/{source_id}")
    note(f"Deleted {counted(len(source_ids), 'source')}.")


def _feeds_in(given: str) -> list[tuple[str, str | None]]:
    from starsieve.errors import InvalidInput
    from starsieve_agents.sources.feeds.opml import read_opml

    names_a_file = given.lower().endswith(".opml") or (given.lower().endswith(".xml") and "/" not in given)
    if "://" in given or not (given == "-" or names_a_file or Path(given).exists()):
        return [(given, None)]
    try:
        return read_opml(sys.stdin.buffer.read() if given == "-" else Path(given).read_bytes())
    except InvalidInput as error:
        raise InvalidInput(f"{given}: {error}") from None


def _ids(api: "Api", names: tuple[str, ...]) -> set[str]:
    sources: list[Any] = list(chain.from_iterable(api.items(SOURCES)))
    ids = {name: source["id"] for source in sources for name in (source["id"], source["url"].rstrip("/"))}
    if unknown := [name for name in names if name.rstrip("/") not in ids]:
        raise click.ClickException(f"no source has the id or URL {unknown[0]!r}")
    return {ids[name.rstrip("/")] for name in names}
